"""Actions called in the test's own process, and a small corpus to call them on."""

import csv

from evalsite.actions.registry import actions

FEELINGS = {"joy": "how wonderful", "sadness": "how sad", "neutral": "i see"}


def do(action, *arguments, **options):
    return actions()[action].function(*arguments, **options)


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return path


def pairs_file(folder, train=30, test=12):
    """Post n is about `topic{n}`. Its reference names that topic, and the emotions take turns."""
    emotions = list(FEELINGS)
    rows = [
        (
            f"tell me about topic{n % train}" + " again" * (n >= train) + f" {n}",
            f"{FEELINGS[emotions[n % 3]]} topic{n}",
            emotions[n % 3],
            "train" if n < train else "test",
        )
        for n in range(train + test)
    ]
    return write_table(folder / "pairs.csv", "post response emotion split", rows)


def responses(dataset, run):
    """The post, emotion, text and status of each, in order."""
    from evalsite.models import Response

    rows = Response.objects.filter(run__dataset__name=dataset, run__name=run).order_by("pk")
    return list(rows.values_list("post__text", "emotion", "text", "status"))

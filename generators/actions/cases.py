from typing import Annotated

from evalsite.actions.options import Option
from evalsite.datasets.stored import runs_named
from evalsite.models import Dataset, Post, Response
from evalsite.reports.structure import Cell, Column, Report, ReportTable


def cases(
    name: Annotated[str, Option("The dataset.", positional=True, choices=Dataset.names, label="Dataset")],
    systems: Annotated[list[str] | None, Option("By default all.")] = None,
    posts: Annotated[int, Option("How many posts.", minimum=1, maximum=200)] = 5,
) -> Report:
    """Systems' responses to a few posts, as in Table 9 of the EmoDS paper.

    The posts are the first that the first system answered, so nobody has picked them.
    """
    dataset = Dataset.named(name)
    runs = runs_named(dataset, systems) or runs_named(dataset, None)
    answered = Response.objects.filter(run=runs[0]).order_by("pk").values_list("post", flat=True)
    chosen = list(dict.fromkeys(answered[: posts * (len(dataset.emotions) + 1)]))[:posts]
    texts = dict(Post.objects.filter(pk__in=chosen).values_list("pk", "text"))
    responses = Response.objects.filter(run__in=runs, post__in=chosen).select_related("run")
    ordered = sorted(responses, key=lambda each: (chosen.index(each.post_id), runs.index(each.run), each.pk))
    rows: list[list[Cell]] = [
        [texts[each.post_id], each.run.name, each.emotion, each.text] for each in ordered
    ]
    headers = ("Post", "System", "Emotion", "Response")
    return Report(
        f"Responses to posts of {dataset}",
        tables=[ReportTable("cases", "Unselected responses", list(map(Column, headers)), rows)],
        data={"cases": [dict(zip(map(str.lower, headers), row, strict=True)) for row in rows]},
    )

from collections import Counter, defaultdict

from django.db.models import Count

from evalsite.emotions import NEUTRAL
from evalsite.models import Conversation, Dataset, Post, Response, Run, Sentence


def refresh_counts(dataset: Dataset) -> None:
    """`pairs` and `labelled` map split to emotion to a count; the empty emotion is no label.

    A given label comes before a predicted one, and `predicted` counts the rows that have only that.
    """
    pairs, predicted_pairs = _by_split_and_emotion(Post, dataset)
    sentences, predicted_sentences = _by_split_and_emotion(Sentence, dataset)
    runs = Run.objects.filter(dataset=dataset)
    intended = Response.objects.filter(run__in=runs).values_list("emotion", flat=True).distinct()
    emotions = {emotion for table in (pairs, sentences) for row in table.values() for emotion in row}
    dataset.emotions = sorted((emotions | set(intended)) - {""}, key=lambda name: (name == NEUTRAL, name))
    dataset.counts = {
        "conversations": Conversation.objects.filter(dataset=dataset).count(),
        "posts": sum(row.total() for row in pairs.values()),
        "sentences": sum(row.total() for row in sentences.values()),
        "responses": sum(runs.values_list("size", flat=True)),
        "pairs": pairs,
        "labelled": sentences,
        "predicted": predicted_pairs + predicted_sentences,
    }
    dataset.save(update_fields=["emotions", "counts"])


def _by_split_and_emotion(
    model: type[Post | Sentence], dataset: Dataset
) -> tuple[dict[str, Counter[str]], int]:
    table: dict[str, Counter[str]] = defaultdict(Counter)
    only_predicted = 0
    groups = model.objects.filter(dataset=dataset).values_list("split", "emotion", "predicted_emotion")
    for split, given, predicted, count in groups.annotate(Count("pk")):
        table[split][given or predicted] += count
        only_predicted += count if predicted and not given else 0
    return dict(table), only_predicted

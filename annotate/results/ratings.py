"""People's ratings of a dataset's responses, for the browse page and the score report."""

from collections.abc import Collection, Iterator

from annotate.models import Annotator, Item, Judgment, Study
from evalsite.models import Dataset, Response, Run
from evalsite.models.datasets import HUMAN


def response_ratings(
    dataset: Dataset, post_ids: Collection[int] | None = None
) -> Iterator[tuple[int, str, str, str, float]]:
    """The post's id, the run, its intended emotion, the question and the value of each answer on a scale."""
    for study in Study.objects.filter(dataset=dataset):
        if study.protocol.item != "response" or not study.systems:
            continue
        scales = [question.name for question in study.protocol.questions if question.type == "scale"]
        without_emotion = _runs_without_emotion(dataset, study.systems)
        judgments = Judgment.objects.filter(
            status=Judgment.Status.COUNTED, annotator__kind=Annotator.Kind.HUMAN
        )
        if post_ids is None:
            judgments = judgments.filter(annotator__study=study)
        else:
            of_posts = Item.objects.filter(source__in=post_ids).values_list("pk", "study")
            judgments = judgments.filter(item__in=[pk for pk, owner in of_posts if owner == study.pk])
        for post, emotion, credits, answers in judgments.values_list(
            "item__source", "item__emotion", "item__credits", "answers"
        ):
            for (system,) in credits:
                intended = "" if system in without_emotion else emotion
                yield from (
                    (post, system, intended, name, float(answers[name]))
                    for name in scales
                    if answers and answers.get(name)
                )


def _runs_without_emotion(dataset: Dataset, systems: list[str]) -> set[str]:
    """Their responses were shown under the emotions that the other systems were asked for."""
    runs = Run.objects.filter(dataset=dataset, name__in=systems).exclude(name=HUMAN)
    emotions = Response.objects.order_by("post").values_list(
        "emotion", flat=True
    )  # The index has this order.
    return {run.name for run in runs if emotions.filter(run=run).first() == ""}

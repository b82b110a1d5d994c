from annotate.models import Annotator, Study


def judge_methods(study: Study) -> list[str]:
    """A sentence for each model judge, for the methods paragraph."""
    orders = ", with each pair in both orders" if study.protocol.is_pair else ""
    return [
        f"The model judge {judge} ({study.details['judges'][judge.name]['model']}) was given the annotators' "
        f"instructions and examples, and judged one item at a time with greedy decoding{orders}."
        for judge in study.annotators.filter(kind=Annotator.Kind.MODEL, excluded=False).order_by("number")
        if judge.name in study.details.get("judges", ())
    ]

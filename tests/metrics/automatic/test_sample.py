import pytest

import evalsite
from evalsite.errors import UserError


def scored(rows, columns=("system", "post", "emotion", "response"), **options):
    return evalsite.score([dict(zip(columns, row, strict=True)) for row in rows], resamples=0, **options)


def lengths(report):
    return {system: (own["length"]["value"], own["length"]["n"]) for system, own in report["systems"].items()}


def test_the_order_of_rows_does_not_matter():
    rows = [("a", "p", "x y z w", "x y z w"), ("a", "q", "k l m n", "k l m n")]
    report = scored(
        [*rows, *(("b", *row[1:]) for row in reversed(rows))], ("system", "post", "reference", "response")
    )
    assert report["systems"]["a"] == report["systems"]["b"] and not report.warnings


def test_all_are_scored_on_what_they_share_and_the_gap_is_named():
    report = scored([("a", "p", "", "x"), ("a", "q", "", "x y z"), ("b", "p", "", "x y")])
    assert lengths(report) == {"a": (1, 1), "b": (2, 1)}
    assert "b lacks 1" in report.warnings[0] and "leaves out 1 of a" in report.warnings[0]


def test_a_baseline_without_emotions_answers_each_of_them():
    report = scored([("a", "p", "joy", "x"), ("a", "p", "anger", "x y"), ("b", "p", "", "x y z")])
    assert lengths(report) == {"a": (1.5, 2), "b": (3, 2)}
    assert "responses of b name no emotion" in report.warnings[0]


def test_systems_with_nothing_in_common_are_scored_apart():
    report = scored([("a", "p", "joy", "x"), ("b", "p", "anger", "x y")])
    assert lengths(report) == {"a": (1, 1), "b": (2, 1)}
    assert "none is compared" in report.warnings[0]


def test_systems_can_be_chosen():
    rows = [("a", "p", "", "x"), ("a", "q", "", "x y z"), ("b", "p", "", "x y")]
    assert lengths(scored(rows, systems=["A"])) == {"a": (2, 2)}
    with pytest.raises(UserError, match="choose from a or b"):
        scored(rows, systems=["c"])


def test_training_posts_are_left_out_and_their_copies_counted():
    columns = ("id", "post", "reference", "split", "response")
    rows = [
        ("1", "Hi", "Hello", "train", "x"),
        ("2", "hi ", "hello", "test", "x y"),
        ("3", "Bye", "Ciao", "test", "x y"),
    ]
    report = scored(rows, columns)
    assert lengths(report) == {"system": (2, 2)} and "Left out 1 response" in report.warnings[0]
    assert report["seen_in_training"] == {"pairs": 1, "of": 2}
    assert lengths(scored(rows, columns, split="all"))["system"][1] == 3

"""A study's ratings reach the page of responses and the score report."""

import pytest

from metrics.actions.score import score
from tests.annotate.cast import Lab, invite


@pytest.fixture
def rated(db, tmp_path):
    """Longer responses are rated higher, and the two annotators differ only on the last post."""
    rows = [
        {"post": f"Post {post}?", "emotion": "joy", "system": system, "response": f"{word} {post}"}
        for post in range(3)
        for system, word in (("terse", "Yes"), ("wordy", "Yes yes yes"))
    ]
    study = Lab(tmp_path).study(rows, judgments=2)
    for number, person in enumerate(invite(study, 2)):

        def answers(sides, number=number):
            return {
                "content": "2" if "yes" in sides[0] else "0",
                "emotion_fit": str(int(number and "2" in sides[0])),
            }

        person.finish(choose=answers)
    return study.dataset


def test_the_page_sorts_by_disagreement_and_shows_the_ratings(researcher, rated):
    page = researcher.get(f"/datasets/{rated}/responses/", {"order": "disagreement"})
    first = page.context["cards"][0]
    assert first.post.text == "Post 2?"
    assert [cell.notes for cell in first.rows[0][1]] == [
        ["content 0, 0", "emotion_fit 0, 1"],
        ["content 2, 2", "emotion_fit 0, 1"],
    ]


def test_the_report_sets_metrics_against_them(rated):
    found = score([rated.name], ratings=["content"])["human"]
    assert list(found) == ["content"]
    assert found["content"]["length"]["by_response"]["pearson"]["value"] == pytest.approx(1)

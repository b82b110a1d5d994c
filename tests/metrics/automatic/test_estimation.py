import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

import evalsite
from benchmarks.score_calibration import Scenario, calibration
from benchmarks.support.score_inputs import english_sentences, halves
from evalsite.errors import UserError


def sentences(count, seed, words=8):
    return [" ".join(row) for row in np.random.default_rng(seed).choice(list("abcdefgh"), (count, words))]


def test_identical_systems_get_p_one():
    report = evalsite.score({"a": sentences(40, 0), "b": sentences(40, 0)}, sentences(40, 1))
    assert {(each["p"], each["p_holm"]) for each in report["comparisons"]} == {(1, 1)}
    assert "not established" in report.findings[0]


def test_a_clear_difference_has_the_smallest_p_times_the_pairs():
    references = sentences(40, 0)
    report = evalsite.score(
        {"a": references, "b": sentences(40, 1), "c": sentences(40, 1)}, references, metrics="bleu"
    )
    assert [(each["p"], each["p_holm"]) for each in report["comparisons"]] == pytest.approx(
        np.array([(1 / 1001, 3 / 1001)] * 2 + [(1, 1)])
    )
    assert report.findings[0].startswith("On BLEU, a (100.00) is highest, and its lead over b")
    assert report.findings[0].endswith("Not established: b against c.")


def test_many_responses_to_few_posts_are_few_observations():
    """Four posts can be swapped in 16 ways, two of which are as extreme as the data."""
    systems, posts = {"a": ["x y"] * 400, "b": ["x"] * 400}, list("pqrs") * 100
    (comparison,) = evalsite.score(systems, posts=posts, metrics="length")["comparisons"]
    assert comparison["p"] == pytest.approx(2 / 16, abs=0.03)


def test_many_systems_get_enough_resamples_to_tell_apart():
    systems = {f"s{length}": sentences(30, length, length) for length in range(1, 13)}
    assert all(each["established"] for each in evalsite.score(systems, metrics="length")["comparisons"])
    assert "cannot establish" in evalsite.score(systems, metrics="length", resamples=1000).warnings[0]


@pytest.mark.parametrize("right", [0, 30, 100])
def test_the_interval_of_a_share_is_wilsons(judge, right):
    report = evalsite.score(["glad"] * right + ["no"] * (100 - right), emotions="joy", classifier=judge)
    expected = proportion_confint(right, 100, method="wilson")
    assert report["systems"]["system"]["emotion_a"]["ci95"] == pytest.approx(expected, abs=0.006)


def test_a_seed_fixes_the_report_and_no_resamples_leave_no_intervals():
    arguments = {"a": sentences(40, 0), "b": sentences(40, 2)}, sentences(40, 1)
    assert (
        evalsite.score(*arguments).data
        == evalsite.score(*arguments).data
        != evalsite.score(*arguments, seed=1).data
    )
    plain = evalsite.score(*arguments, resamples=0)
    assert plain["comparisons"] == [] and {each["ci95"] for each in plain["systems"]["a"].values()} == {None}


def test_intervals_cover_and_tests_hold_their_level():
    """A short run of the benchmark; the limits are three standard errors from 95% and 5%."""
    parts = halves(english_sentences(None)[:5_000], "en")
    metrics = ["bleu", "distinct", "embedding_average", "emotion"]
    for metric, (coverage, _, false_positives) in calibration(
        parts, Scenario(2, 0.05), 100, 80, metrics
    ).items():
        assert coverage >= 0.89 and false_positives <= 0.125, metric


def test_too_many_systems_are_refused_before_any_work():
    with pytest.raises(UserError, match="At most 50"):
        evalsite.score({f"s{number}": ["a", "b"] for number in range(51)})


def test_a_dagger_marks_only_a_lead_over_every_other_system():
    references = [f"it is day {number} of the year" for number in range(40)]
    systems = {"best": references, "poor": ["it is no good"] * 40}
    assert "100.00†" in str(evalsite.score(systems, references, metrics="bleu"))
    assert "†" not in str(evalsite.score(systems | {"twin": references}, references, metrics="bleu"))

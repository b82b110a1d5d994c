"""Agreement on a million simulated ratings, beside evalica, and the whole `agree` command."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.cost import cost_of
from benchmarks.simulated_raters import Variances, emods_questions
from metrics.human.coding import Floats
from metrics.human.ratings import Ratings
from metrics.human.sections.agreement import coefficients

RATERS = 3
PEER_RESAMPLES = 1_000
"""As many as our own bootstraps take. evalica's default is 5,000."""

Row = tuple[str, str, str, str, str]


def simulated(ratings: int) -> Floats:
    """(items, raters). Four items in turn are four systems' responses to a post."""
    random, question = np.random.default_rng(0), emods_questions(Variances())["content"]
    items = -(-ratings // RATERS)
    qualities = question.qualities(random, -(-items // 4))[:, :, 0].reshape(-1, 1)[:items]
    return question.answers(random, qualities, np.linspace(-1, 1, RATERS))


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _command(folder: Path, ratings: int) -> tuple[float, float]:
    """The seconds and megabytes of `agree`."""
    path = folder / f"judgments-{ratings}.csv"
    with path.open("w") as file:
        file.write("item,rater,post,system,content\n")
        for item, answers in enumerate(simulated(ratings).astype(int).tolist()):
            file.writelines(
                f"{item},r{rater},{item // 4},s{item % 4},{answer}\n" for rater, answer in enumerate(answers)
            )
    cost = cost_of([sys.executable, "-m", "evalsite", "agree", str(path)], 3)
    return cost.seconds, cost.megabytes


def _beside_evalica() -> Row:
    import evalica
    import pandas as pd

    matrix = simulated(1_000_000)
    ours = min(_seconds(lambda: coefficients(Ratings.from_matrix(matrix))) for _ in range(3))
    frame = pd.DataFrame(matrix.T)
    peer = _seconds(lambda: evalica.alpha_bootstrap(frame, n_resamples=PEER_RESAMPLES, random_state=0))
    alpha = coefficients(Ratings.from_matrix(matrix))["alpha_nominal"].value
    np.testing.assert_allclose(alpha, evalica.alpha(frame).alpha)
    what = "Kappa and three alphas with intervals, a million ratings (evalica: one alpha)"
    return what, f"{ours:.2f} s", f"{peer:.1f} s", f"{peer / ours:.0f}x", "10x"


def rows(folder: Path) -> list[Row]:
    """What, ours, the peer's, the ratio and the target."""
    (small, _), (tenth, tenth_memory), (whole, memory) = (
        _command(folder, n) for n in (200, 100_000, 1_000_000)
    )
    return [
        _beside_evalica(),
        ("`agree`, a million ratings", f"{whole:.1f} s, {memory:.0f} MB", "", "", "5 s"),
        ("`agree`, 200 ratings", f"{small:.2f} s", "", "", "1 s"),
        ("`agree`, time for ten times 100,000 ratings", "", "", f"{whole / tenth:.1f}x", "12x at most"),
        (
            "`agree`, memory for ten times 100,000 ratings",
            "",
            "",
            f"{memory / tenth_memory:.1f}x",
            "12x at most",
        ),
    ]


def main() -> None:
    print("| | Ours | Peer | Ratio | Target |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(Path(folder)):
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

"""Every command, page and endpoint, on small and large data: `python -m benchmarks.interfaces`."""

import argparse
import csv
import tempfile
from pathlib import Path
from random import Random

from benchmarks.cost import EVALSITE, Cost, cost_of
from evalsite.emotions import EMODS_EMOTIONS
from tests.installation import Installation

SYSTEMS = ("alpha", "beta", "gamma", "delta")
SMALL = 200
COMMANDS = (
    "score {data}.csv --format json",
    "import {data} {data}.csv",
    "score {data} --format json",
    "export {data} -o out.csv",
    "study create {data} --data {data} --posts {rated_posts}",
    "study invite {data} --count 3",
    None,  # Here the study is filled with simulated judgments.
    "study report {data} --format json",
    "study export {data} -o judgments.csv",
    "agree judgments.csv --format json",
    "import corpus corpus.csv",
    "train retrieval {data} --data corpus",
    "generate {data} --data corpus",
    "backup all.zip",
)


def write_responses(path: Path, count: int) -> None:
    """Made-up sentences whose words follow Zipf's law."""
    random = Random(count)
    words = ["".join(random.choices("etaoinshrdlu", k=random.randint(2, 8))) for _ in range(20_000)]
    stream = iter(random.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=25 * count))

    def sentence() -> str:
        return " ".join(next(stream) for _ in range(random.randint(5, 15))).capitalize() + "."

    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["post", "reference", "emotion", "system", "response"])
        for _ in range(count // len(SYSTEMS)):
            post = (sentence(), sentence(), random.choice(EMODS_EMOTIONS))
            rows.writerows((*post, system, sentence()) for system in SYSTEMS)


def in_django(lab: Installation, call: str) -> str:
    """Runs a function of `benchmarks.inside` in the installation."""
    lab.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    return lab("shell", "-v0", "-c", f"from benchmarks import inside; inside.{call}").stdout


def measure(lab: Installation, responses: int) -> dict[str, Cost]:
    write_responses(lab.folder / "d.csv", responses)
    corpus = (lab.folder / "d.csv").read_text().splitlines(keepends=True)[1 :: len(SYSTEMS)]
    (lab.folder / "corpus.csv").write_text("".join(["post,response,emotion,a,b\n", *corpus]))
    lab("token")
    costs = {}
    for command in COMMANDS:
        if command is None:
            in_django(lab, "simulate_judgments()")
        else:
            words = command.format(data="d", rated_posts=max(responses // 119, 17)).split()
            costs[command] = cost_of([*EVALSITE, *words], env=lab.environment, cwd=lab.folder)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--responses", type=int, default=1_000_000, help="with a tenth as many judgments")
    largest = parser.parse_args().responses
    print(f"`--help`: {cost_of([*EVALSITE, '--help'], repeats=3).seconds:.2f} s\n")
    sizes, costs, pages = (SMALL, largest // 10, largest), [], []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            costs.append(measure(lab := Installation(Path(folder)), size))
            pages.append([line.split("\t") for line in in_django(lab, "time_pages()").splitlines()])
    print(
        "| Command |",
        *(f"{size:,} responses |" for size in sizes),
        "Ten times: time, memory |\n|---|---|---|---|---|",
    )
    for command in filter(None, COMMANDS):
        small, large, tenfold = (each[command] for each in costs)
        name = command.format(data="NAME", rated_posts="N").split(" -")[0]
        growth = f"{tenfold.seconds / large.seconds:.1f}x, {tenfold.megabytes / large.megabytes:.1f}x"
        print(
            f"| `{name}` | {small.seconds:.2f} s | {large.seconds:.1f} s | "
            f"{tenfold.seconds:.1f} s, {tenfold.megabytes:,.0f} MB | {growth} |"
        )
    print(f"\n| Page | First, ms | Again, ms | Queries | Queries at {SMALL} |\n|---|---|---|---|---|")
    for (path, first, again, queries), (*_, fewest) in zip(pages[-1], pages[0], strict=True):
        print(f"| `{path}` | {first} | {again} | {queries} | {fewest} |")


if __name__ == "__main__":
    main()

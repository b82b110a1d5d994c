import argparse
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.interfaces import commands
from benchmarks.interfaces.inputs import write_inputs
from benchmarks.support.chat_server import ChatServer, completion
from benchmarks.support.cost import EVALSITE, Cost, cost_of
from tests.installation import Installation

SMALL = 200
JUDGED = completion('{"content": 1, "emotion_fit": 1}')


@dataclass
class Timings:
    commands: dict[str, Cost] = field(default_factory=dict)
    functions: dict[str, list[str]] = field(default_factory=dict)
    pages: dict[str, list[str]] = field(default_factory=dict)


def measure(folder: Path, responses: int, seed: int, chat_url: str) -> Timings:
    write_inputs(folder, responses, seed)
    environment = Installation(folder, PYTHONPATH=str(Path(__file__).parents[2])).environment
    timings = Timings()

    def cost(*words: str) -> Cost:
        return cost_of(words, env=environment, cwd=folder, input="How was your day?\n")

    def run(lines: tuple[str, ...]) -> None:
        for line in lines:
            print(f"{responses:,}: {line}", file=sys.stderr)
            typed = line.format(rated_posts=max(responses // 119, 17), chat_url=chat_url)
            timings.commands[line] = cost(*EVALSITE, *typed.split())

    def inside(call: str) -> Cost:
        return cost(
            *EVALSITE, "shell", "-v0", "-c", f"from benchmarks.interfaces import inside; inside.{call}()"
        )

    cost(*EVALSITE, "study", "list")  # The first command makes the database.
    run(commands.BEFORE_JUDGMENTS)
    inside("simulate_judgments")
    run(commands.AFTER_JUDGMENTS)
    timings.pages = by_name(inside("time_pages"))
    timings.functions = by_name(cost(sys.executable, "-m", "benchmarks.interfaces.functions"))
    run(commands.AFTER_PAGES)
    return timings


def by_name(cost: Cost) -> dict[str, list[str]]:
    return {name: rest for name, *rest in (line.split("\t") for line in cost.output.splitlines())}


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def show_header(*cells: str) -> None:
    print()
    show(*cells)
    show(*["---"] * len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=sys.modules[__package__].__doc__)
    parser.add_argument("--responses", type=int, default=1_000_000, help="with a tenth as many judgments")
    parser.add_argument("--seed", type=int, default=0, help="for inputs that nothing was tuned to")
    options = parser.parse_args()
    assert not commands.untimed_commands(), commands.untimed_commands()
    print(f"`--help`: {cost_of([*EVALSITE, '--help'], repeats=3).seconds:.2f} s")
    sizes, measured = (SMALL, options.responses // 10, options.responses), []
    with ChatServer(lambda call: JUDGED) as chat:
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                measured.append(measure(Path(folder), size, options.seed, chat.url))
    small, large, tenfold = measured
    headings = [f"{size:,} responses" for size in sizes]

    show_header("Command", *headings, "Ten times: time, memory")
    for line, most in tenfold.commands.items():
        fewer = large.commands[line]
        show(
            f"`{line.split(' -')[0]}`",
            f"{small.commands[line].seconds:.2f} s",
            f"{fewer.seconds:.1f} s",
            f"{most.seconds:.1f} s, {most.megabytes:,.0f} MB",
            f"{most.seconds / fewer.seconds:.1f}x, {most.megabytes / fewer.megabytes:.1f}x",
        )
    show_header("Python", *headings, "Ten times")
    for call in tenfold.functions:
        seconds = [float(each.functions[call][0]) for each in measured]
        show(f"`{call}`", *(f"{each:.2f} s" for each in seconds), f"{seconds[2] / seconds[1]:.1f}x")
    show_header("Page or endpoint", "First, ms", "Again, ms", "Queries", f"Queries at {SMALL}")
    for path, figures in tenfold.pages.items():
        show(f"`{path}`", *figures, small.pages.get(path, [""])[-1])


if __name__ == "__main__":
    main()

"""Each automatic metric's correlation with the Topical-Chat ratings of USR (Mehri and Eskenazi 2020)."""

import argparse
import json
from pathlib import Path
from typing import Any

import evalsite
from metrics.automatic.catalogue import METRICS

QUESTIONS = ("Overall", "Understandable", "Natural", "Maintains Context", "Engaging", "Uses Knowledge")
REFERENCE = "Original Ground Truth"


def rated_responses(path: Path) -> list[dict[str, Any]]:
    """The corpus's own reply is the reference, which leaves five systems."""
    rows = []
    for post in json.loads(path.read_bytes()):
        by_system = {each["model"]: each for each in post["responses"]}
        reference = by_system.pop(REFERENCE)["response"]
        rows += [{"post": post["context"], "reference": reference, **each} for each in by_system.values()]
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="tc_usr_data.json")
    parser.add_argument("--vectors", type=Path, required=True)
    options = parser.parse_args()
    rows = rated_responses(options.file)
    found = evalsite.score(
        rows, metrics=["default", "similarity"], vectors=options.vectors, ratings=QUESTIONS
    )["human"]
    print("| Metric |", " | ".join(QUESTIONS), "| Overall, by system |")
    print("|---" * (len(QUESTIONS) + 2) + "|")
    for metric, overall in found["Overall"].items():
        estimates = [
            *(found[question][metric]["by_response"] for question in QUESTIONS),
            overall["by_system"],
        ]
        cells = [
            _shown(each.get("spearman"), with_interval=not place) for place, each in enumerate(estimates)
        ]
        print(f"| {METRICS[metric].title} |", " | ".join(cells), "|")


def _shown(estimate: dict[str, Any] | None, *, with_interval: bool) -> str:
    if not estimate or estimate["value"] is None:
        return "–"
    return f"{estimate['value']:z.2f}" + (
        " [{:z.2f}, {:z.2f}]".format(*estimate["ci95"]) if with_interval else ""
    )


if __name__ == "__main__":
    main()

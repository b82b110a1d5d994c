"""The published agreement of USR (Mehri and Eskenazi 2020) and PandaLM (Wang et al. 2023), beside ours."""

import argparse
import json
from pathlib import Path
from statistics import fmean

from metrics.human.api import agree

USR = {"Overall": 0.7183, "Understandable": 0.5102, "Uses Knowledge": 0.7090}
PANDALM = {
    ("annotator1", "annotator2"): 0.85,
    ("annotator1", "annotator3"): 0.88,
    ("annotator2", "annotator3"): 0.86,
}


def usr_judgments(path: Path) -> list[dict[str, object]]:
    """The paper takes the first, second and third rating of each response as its three raters."""
    return [
        {"item": post, "system": response["model"], "rater": place + 1}
        | {question: answers[place] for question, answers in response.items() if isinstance(answers, list)}
        for post, context in enumerate(json.loads(path.read_bytes()))
        for response in context["responses"]
        for place in range(3)
    ]


def usr_spearman(path: Path) -> dict[str, float]:
    pairs = agree(usr_judgments(path)).data["annotator_pairs"]
    return {
        name: fmean(pair["spearman"]["value"] for pair in pairs if pair["question"] == name) for name in USR
    }


def pandalm_kappas(path: Path) -> dict[tuple[str, str], float]:
    return {
        (pair["a"], pair["b"]): pair["cohen_kappa"]["value"] for pair in agree(path).data["annotator_pairs"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("usr", type=Path, help="tc_usr_data.json")
    parser.add_argument("pandalm", type=Path, help="testset-v1.json")
    arguments = parser.parse_args()
    print("| Figure | Published | Ours |\n|---|---:|---:|")
    for question, value in usr_spearman(arguments.usr).items():
        print(f"| USR, mean Spearman between raters, {question} | {USR[question]:.4f} | {value:.4f} |")
    for pair, value in pandalm_kappas(arguments.pandalm).items():
        print(f"| PandaLM, Cohen's kappa, {' and '.join(pair)} | {PANDALM[pair]} | {value:.3f} |")


if __name__ == "__main__":
    main()

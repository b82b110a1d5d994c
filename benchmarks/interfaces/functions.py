"""The Python functions, in a folder with `d.csv` and `judgments.csv`. Prints each call and its seconds."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

import evalsite
from evalsite.reports.formats import REPORT_FORMATS


def timed(name: str, call: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = call()
    print(name, time.perf_counter() - start, sep="\t")
    return result


def main() -> None:
    responses, judgments = (pd.read_csv(name, keep_default_na=False) for name in ("d.csv", "judgments.csv"))
    texts, references = responses["response"].tolist(), responses["reference"].tolist()
    scores = timed("score(DataFrame)", lambda: evalsite.score(responses))
    timed("score(list, list)", lambda: evalsite.score(texts, references))
    agreement = timed("agree(DataFrame)", lambda: evalsite.agree(judgments))
    rows = judgments.to_dict("records")
    timed("agree(list of dicts)", lambda: evalsite.agree(rows))
    for report, name in ((scores, "scores"), (agreement, "agreement")):
        timed(f"{name}.to_frame()", report.to_frame)
        timed(f"{name} in a notebook", report._repr_html_)
    for format in REPORT_FORMATS:
        timed(f"agreement.render({format!r})", partial(agreement.render, format))


if __name__ == "__main__":
    main()

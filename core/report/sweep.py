"""A sweep's results: the mean and spread over seeds, and a paired test against the best model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from statistics import fmean, stdev
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats

from ..graph.facts import Floats
from ..jobs.sweep.plan import Job
from ..runs.run import Run
from ..tasks.ranking.results import load_ranks, stored_transfer
from .findings import SCORES
from .overview import describe
from .tables import to_csv
from .words import term

Format = Literal["markdown", "csv", "latex"]
Row = dict[str, Any]

_FIGURES = ("mrr", "hits1", "hits3", "hits10", "fwt", "bwt", *SCORES)


def summarise(jobs: Sequence[Job]) -> list[Row]:
    """A row for each data set, protocol and model, from its finished runs."""
    groups: dict[tuple[str, str, int], dict[str, list[Job]]] = defaultdict(lambda: defaultdict(list))
    for job in jobs:
        if job.run.folder.exists() and job.run.status() == "finished":
            groups[job.config.data_hash, job.config.protocol, job.run.learned()][job.label].append(job)
    rows = []
    for rivals in groups.values():
        block = [_row(label, seeds) for label, seeds in rivals.items()]
        if ranked := [row for row in block if row.get("mrr")]:
            best = max(ranked, key=lambda row: row["mrr"]["mean"])
            facts = {label: headline_by_fact([job.run for job in seeds]) for label, seeds in rivals.items()}
            for row in ranked:
                row["p_against_best"] = None if row is best else paired_p(facts[row["model"]], facts[best["model"]])
        rows += block
    return rows


def _row(label: str, seeds: list[Job]) -> Row:
    config, described = seeds[0].config, [describe(job.run) for job in seeds]
    row: Row = {"data": config.data, "protocol": config.protocol, "model": label, "seeds": len(seeds)}
    for figure in _FIGURES:
        values: list[Any] = [run.get(figure) for run in described]
        if None not in values:
            row[figure] = {"mean": fmean(values), "sd": stdev(values) if len(values) > 1 else None}
    return row | {"runs": [job.run.name for job in seeds]}


def headline_by_fact(runs: Sequence[Run]) -> Floats:
    """Each test fact's reciprocal rank, over both directions and all seeds, weighted as it is in the headline.

    Their mean is the MRR by which the best is chosen, so the test is of that very difference.
    """
    sums: dict[int, Any] = defaultdict(float)
    for run in runs:
        for (trained, tested), share in stored_transfer(run).shares(run.config.protocol).items():
            facts = (1 / load_ranks(run, trained, tested).rank).reshape(-1, 2).mean(axis=1)
            sums[tested] += facts * share / len(facts) / len(runs)
    parts: Floats = np.concatenate([sums[tested] for tested in sorted(sums)])
    return parts * len(parts)


def paired_p(ours: Floats, theirs: Floats) -> float:
    """The two-sided paired t-test over test facts."""
    difference = ours - theirs
    if np.ptp(difference) == 0:
        return 1.0 if len(difference) < 2 or not difference.any() else 0.0
    return float(stats.ttest_rel(ours, theirs).pvalue)


def render(rows: Sequence[Row], format: Format) -> str:
    figures = [figure for figure in _FIGURES if any(figure in row for row in rows)]
    keys = ["data", "protocol", "model", "seeds"]
    if format == "csv":
        table = pd.DataFrame(rows, columns=keys)
        for figure, (part, suffix) in product(figures, (("mean", ""), ("sd", "_sd"))):
            table[figure + suffix] = [row.get(figure, {}).get(part) for row in rows]
        table["p_against_best"] = [row.get("p_against_best") for row in rows]
        return "\n".join(to_csv(table).decode("utf-8-sig").splitlines())
    lines = [[*map(str.title, keys), *map(term, figures), "p against best"]]
    lines += [
        [*(str(row[key]) for key in keys), *(_spread(row.get(figure)) for figure in figures), _p(row)] for row in rows
    ]
    return _latex(lines) if format == "latex" else _markdown(lines)


def _spread(figure: Row | None) -> str:
    if figure is None:
        return "-"
    return f"{figure['mean']:.3f}" + ("" if figure["sd"] is None else f" ± {figure['sd']:.3f}")


def _p(row: Row) -> str:
    if "p_against_best" not in row:
        return "-"
    return "best" if (p := row["p_against_best"]) is None else "under 0.001" if p < 0.001 else f"{p:.3f}"


def _markdown(lines: list[list[str]]) -> str:
    header, *body = (" | ".join(re.sub(r"([\\|*`<\[$]|\b_|_\b)", r"\\\1", cell) for cell in line) for line in lines)
    return "\n".join(f"| {line} |" for line in (header, " | ".join(["---"] * len(lines[0])), *body))


def _latex(lines: list[list[str]]) -> str:
    named = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"}
    escapes = {char: "\\" + char for char in "&%$#_{}"} | {char: f"\\{name}{{}}" for char, name in named.items()}
    table = str.maketrans(escapes | {"±": r"$\pm$"})
    header, *body = (" & ".join(cell.translate(table) for cell in line) + r" \\" for line in lines)
    begin = r"\begin{tabular}{lll" + "r" * (len(lines[0]) - 3) + "}"
    return "\n".join([begin, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"])

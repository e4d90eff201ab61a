"""A sweep's results: the mean and spread over seeds, and a paired test against the best model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ..graph.facts import Floats
from ..jobs.sweep.plan import Job
from ..storage import JsonObject
from ..tasks.registry import results_of
from ..tasks.task import Results
from .comparison import Seeds
from .tables import to_csv
from .words import term

Format = Literal["markdown", "csv", "latex"]
_KEYS = ("data", "protocol", "model", "seeds")


class Row(NamedTuple):
    seeds: Seeds
    paired: bool  # whether its test cases can be paired with those of the best row
    p_against_best: float | None  # None for the best

    def to_json(self) -> JsonObject:
        runs, spreads = self.seeds.runs, {key: self.seeds.spread(key) for key in self.seeds.results[0].columns}
        config = runs[0].config
        row: JsonObject = dict(zip(_KEYS, (config.data, config.protocol, self.seeds.label, len(runs)), strict=True))
        row |= {key: spread._asdict() for key, spread in spreads.items() if spread} | {"runs": [r.name for r in runs]}
        return row | ({"p_against_best": self.p_against_best} if self.paired else {})


def summarise(jobs: Sequence[Job]) -> list[Row]:
    """A row for each data set, protocol and model, from its finished runs."""
    blocks: dict[tuple[str, str, int], dict[str, list[Results]]] = defaultdict(lambda: defaultdict(list))
    for job in jobs:
        if job.run.folder.exists() and job.run.status() == "finished":
            blocks[job.config.data_hash, job.config.protocol, job.run.learned()][job.label].append(results_of(job.run))
    rows = []
    for block in blocks.values():
        cases = {label: mean for label, results in block.items() if (mean := mean_by_case(results)) is not None}
        best = max(cases, key=lambda label: cases[label].mean(), default="")
        for label, results in block.items():
            p = paired_p(cases[label], cases[best]) if label in cases and label != best else None
            rows.append(Row(Seeds(label, tuple(results)), label in cases, p))
    return rows


def mean_by_case(seeds: Sequence[Results]) -> Floats | None:
    """Its mean is the score by which the best is chosen, so the test is of that very difference."""
    cases = [found for each in seeds if (found := each.by_case()) is not None]
    return np.mean(cases, axis=0) if cases else None


def paired_p(ours: Floats, theirs: Floats) -> float:
    """The two-sided paired t-test over test facts."""
    difference = ours - theirs
    if np.ptp(difference) == 0:
        return 1.0 if len(difference) < 2 or not difference.any() else 0.0
    return float(stats.ttest_rel(ours, theirs).pvalue)


def render(rows: Sequence[Row], format: Format) -> str:
    figures = list(dict.fromkeys(key for row in rows for key in row.seeds.results[0].columns))
    figures = [key for key in figures if any(row.seeds.spread(key) for row in rows)]
    stored = [row.to_json() for row in rows]
    if format == "csv":
        table = pd.DataFrame(stored, columns=list(_KEYS))
        for figure, (part, suffix) in product(figures, (("mean", ""), ("sd", "_sd"))):
            table[figure + suffix] = [each.get(figure, {}).get(part) for each in stored]
        table["p_against_best"] = [row.p_against_best for row in rows]
        return "\n".join(to_csv(table).decode("utf-8-sig").splitlines())
    lines = [[*map(str.title, _KEYS), *map(term, figures), "p against best"]]
    for row, each in zip(rows, stored, strict=True):
        p = row.p_against_best
        verdict = "-" if not row.paired else "best" if p is None else "under 0.001" if p < 0.001 else f"{p:.3f}"
        lines.append([*(str(each[key]) for key in _KEYS), *(str(row.seeds.spread(k) or "-") for k in figures), verdict])
    return _latex(lines) if format == "latex" else _markdown(lines)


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

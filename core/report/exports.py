"""All of a run's tables, by name."""

import pandas as pd

from ..runs.run import Run
from ..tasks.pairs.results import static_results
from ..tasks.ranking.results import breakdown, results
from ..tasks.rules import listed_rules
from .findings import tasks_table
from .progress import curves_table, transfer_table
from .rulebook import rules_table
from .tables import breakdown_table, matrix_table, scores_table


def run_tables(run: Run, snapshot: int | None = None) -> dict[str, pd.DataFrame]:
    """`snapshot` picks whose rules are listed."""
    tables = {"rules": rules_table(run.dataset, listed_rules(run, snapshot))}
    if run.config.entry.static:
        return tables | {"tasks": tasks_table(static_results(run))}
    figures, report = results(run), breakdown(run)
    tables |= {
        "scores": scores_table(figures),
        "matrix": matrix_table(figures["matrix"], run.config.protocol),
        "transfer": transfer_table(run),
        "curves": curves_table(run.events()),
        "calibration": pd.DataFrame(report["calibration"]),
    }
    return tables | {f"by-{kind}": breakdown_table(report[kind], kind) for kind in ("novelty", "relation", "direction")}

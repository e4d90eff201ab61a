"""One line about each run."""

from typing import Any

from ..errors import ChronopathError
from ..runs.library import list_runs
from ..runs.run import Run
from ..tasks.pairs.results import static_results
from ..tasks.ranking.results import results


def overview() -> list[dict[str, Any]]:
    return [describe(run) for run in list_runs()]


def describe(run: Run) -> dict[str, Any]:
    """A run that cannot be read says why, and does not hide the others."""
    try:
        static = run.config.entry.static
        figures = static_results(run) if static else results(run)
        about = {"status": run.status(), "seed": run.config.seed, "created": run.config.created.isoformat()}
        return figures | about | {"score": figures["fact_map" if static else "mrr"]}
    except ChronopathError as error:
        return {"run": run.name, "folder": str(run.folder), "status": "unreadable", "problem": str(error)}

"""One line about each run."""

from typing import Any

from ..errors import ChronopathError
from .library import list_runs
from .results import results
from .run import Run
from .static.results import static_results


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

"""Getting a run's outlook, which its worker fits when it is first asked for."""

from collections.abc import Callable

from ..errors import ChronopathError
from ..runs.run import Run
from ..tasks.outlook.fitted import Fitted
from ..tasks.outlook.stored import current
from ..tasks.outlook.windows import default_horizon, parse_horizon
from .orders import Order


def fitted_outlook(run: Run, horizon: str | int | None, carry_out: Callable[[Run, Order], None]) -> Fitted:
    steps = default_horizon(run.dataset) if horizon is None else parse_horizon(horizon, run.dataset)
    if fitted := current(run, steps):
        return fitted
    carry_out(run, Order(outlook=steps))
    if fitted := current(run, steps):
        return fitted
    raise ChronopathError(f"The outlook of run {run.name} was stopped before it was fitted. Ask for it again.")

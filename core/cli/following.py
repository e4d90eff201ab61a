"""Working on a run in the foreground: progress on stderr, results on stdout."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from ..jobs.orders import Order
from ..jobs.worker import finish
from ..runs.events import Event
from ..runs.reporter import Listener
from ..runs.run import Run
from ..tasks.registry import results_of, task_of
from .output import print_frame, print_json


def carry_out(run: Run, order: Order | None = None) -> None:
    with progress_display(run) as listener:
        finish(run, listener, order)


def follow(run: Run, as_json: bool, order: Order | None = None) -> None:
    """Do what the run has left, if anything, and print its results."""
    if order or not task_of(run).is_done():
        carry_out(run, order)
    report(run, as_json)


def report(run: Run, as_json: bool) -> None:
    results = results_of(run)
    if as_json:
        print_json(results.to_json(detailed=True))
        return
    from ..report.tables import scores_table

    print(f"Run {run.name}: test results, {results.setting}")
    for table, caption in [(scores_table(results).drop(columns="protocol"), results.gaps), *results.details()]:
        print_frame(table)
        print(f"{caption}\n" * bool(caption))


@contextmanager
def progress_display(run: Run) -> Iterator[Listener]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    console.print(f"Run {run.name}: {run.config.model} on {run.config.data}")
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[left]}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1, left="")

        def show(event: Event) -> None:
            if event["kind"] == "progress":
                left = "" if event["seconds_left"] is None else f"about {event['seconds_left']:.0f} s left"
                bar.update(task, description=event["stage"], completed=event["done"], left=left)
            if words := event.get("note") or (not console.is_terminal and event.get("words")):
                console.print(words)

        yield show

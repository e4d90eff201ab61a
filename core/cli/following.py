"""Working on a run in the foreground: progress on stderr, results on stdout."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from ..jobs.orders import Order
from ..jobs.worker import finish
from ..report.progress import gaps_words
from ..runs.events import Event
from ..runs.reporter import Listener
from ..runs.run import Run
from ..tasks.pairs.results import static_results
from ..tasks.ranking.results import breakdown, results, stored_transfer
from .output import cell, print_json, print_table
from .paths import print_static_results


def carry_out(run: Run, order: Order | None = None) -> None:
    with progress_display(run) as listener:
        finish(run, listener, order)


def follow(run: Run, as_json: bool, order: Order | None = None) -> None:
    """Do what the run has left, if anything, and print its results."""
    if order or run.status() != "finished" or run.lacks_final_model():
        carry_out(run, order)
    report(run, as_json)


def report(run: Run, as_json: bool) -> None:
    if run.config.entry.static:
        (print_json if as_json else print_static_results)(static_results(run))
        return
    figures = results(run) | {"breakdown": breakdown(run)}
    (print_json if as_json else _print_results)(figures)
    if not as_json and (gaps := gaps_words(stored_transfer(run), run.config.protocol)):
        print(gaps)


@contextmanager
def progress_display(run: Run) -> Iterator[Listener]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    protocol = "" if run.config.entry.static else f", {run.config.protocol} protocol"
    console.print(f"Run {run.name}: {run.config.model} on {run.config.data}{protocol}")
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[left]}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1, left="")

        def show(event: Event) -> None:
            if event["kind"] == "progress":
                left = "" if event["seconds_left"] is None else f"about {event['seconds_left']:.0f} s left"
                bar.update(task, description=event["stage"], completed=event["done"], left=left)
                if event.get("loops") == 1 and not console.is_terminal:
                    console.print("Compiling, which only a first run has to do.")
            elif event["kind"] == "device" and event["note"]:
                console.print(event["note"])
            elif event["kind"] == "queued":
                console.print("Waiting for another run to finish.")
            elif event["kind"] == "task" and not console.is_terminal:
                figures = f"success rate {cell(event['success_rate'])}, fact MAP {cell(event['fact_map'])}"
                console.print(f"Task {event['number']} of {event['of']}, {event['task']}: {figures}")
            elif event["kind"] == "epoch" and not console.is_terminal:
                share = event["position"] - event["snapshot"]
                console.print(
                    f"Snapshot {event['snapshot'] + 1}, {share:.0%}: validation MRR {cell(event['valid_mrr'])}"
                )

        yield show


def _print_results(figures: dict[str, Any]) -> None:
    keys = ("mrr", "hits1", "hits3", "hits10", "queries")
    rows = {"recurrency": figures["recurrency"] or {}, figures["model"]: figures}
    print(f"Run {figures['run']}: test results under the {figures['protocol']} protocol")
    print_table(
        ["Model", "MRR", "Hits@1", "Hits@3", "Hits@10", "Queries"],
        ([name, *(row.get(key) for key in keys)] for name, row in rows.items()),
    )
    if len(matrix := figures["matrix"]) > 1:
        print(f"\nFWT {cell(figures['fwt'])}, BWT {cell(figures['bwt'])}. MRR on each snapshot's test set:")
        numbers = range(1, len(matrix) + 1)
        print_table(["After", *map(str, numbers)], ([i, *row] for i, row in zip(numbers, matrix, strict=True)))
        if figures["protocol"] == "forecast":
            print("Cells left of the diagonal are retrospective: that model had trained on later facts.")
    print()
    print_table(
        ["Kind of query", "Queries", "MRR", "95% interval", "recurrency"],
        (
            [
                row["name"],
                row["queries"],
                row["mrr"],
                " to ".join(map(cell, row["interval"])),
                row["recurrency"],
            ]
            for row in figures["breakdown"]["novelty"]
        ),
    )
    print(f"Calibration error of the first answer: {cell(figures['breakdown']['calibration_error'])}")

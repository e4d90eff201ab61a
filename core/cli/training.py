"""Commands that train: train, resume, update, undo, fill, stop, and the worker that the app starts."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..data.importing.options import Options
from ..data.reading import UpdateReport
from ..errors import ChronopathError
from .loading import open_data, print_reading, reads_a_file
from .output import Data, Json, RunName, cell, print_json

if TYPE_CHECKING:
    from ..runs.run import Run
    from ..storage import JsonObject

commands = typer.Typer()
NewDevice = Annotated[str | None, typer.Option(help="auto, cpu, cuda or cuda:N. Default: the run's own.")]


@commands.command()
@reads_a_file(new_data=True)
def train(
    data: Data,
    model: Annotated[str | None, typer.Option(help="Default: pathsum, or for dated completion walker.")] = None,
    protocol: Annotated[Literal["completion", "forecast"] | None, typer.Option(help="Default: the data's.")] = None,
    preset: Annotated[str, typer.Option(help="A named group of settings, such as paper.")] = "default",
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting.")] = None,
    seed: Annotated[int, typer.Option(help="The model's seed.")] = 0,
    split_seed: Annotated[int, typer.Option(help="The seed of the completion protocol's split.")] = 0,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    out: Annotated[Path | None, typer.Option(help="The run's own folder, new or empty.")] = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Train a model across a data set's snapshots, and test it."""
    from ..jobs.request import configure
    from ..runs.library import create_run
    from .following import follow

    if malformed := [change for change in changes or [] if "=" not in change]:
        raise ChronopathError(f"--set takes KEY=VALUE, such as window=40, not {malformed[0]!r}.")
    config, dataset = configure(
        open_data(data, options),
        model,
        protocol=protocol,
        preset=preset,
        settings=dict(change.split("=", 1) for change in changes or []),
        seed=seed,
        split_seed=split_seed,
        device=device,
    )
    follow(create_run(config, dataset, out), json)


@commands.command()
def resume(run: RunName, device: NewDevice = None, json: Json = False) -> None:
    """Continue a run from its last checkpoint. Of a finished run, print the results."""
    from ..jobs.orders import Order
    from ..runs.library import find_run
    from .following import follow

    follow(find_run(run), json, Order(device=device) if device else None)


@commands.command()
@reads_a_file(new_data=False)
def update(
    run: RunName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file or a folder of new facts.")],
    fill: Annotated[bool, typer.Option("--fill", help="Score the older test sets too.")] = False,
    device: NewDevice = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Add new facts to a run: score the model on them, then let it learn them."""
    from ..jobs.orders import Order, prepare_update, update_outcome
    from ..runs.library import find_run
    from ..tasks.registry import results_of
    from .following import carry_out, report

    found = find_run(run)
    if pending := found.pending():
        print(f"First, the update from {pending.report['source']}, which did not finish.", file=sys.stderr)
        carry_out(found, Order(device=device))
    addition = prepare_update(found, file, options)
    print_reading(addition.report)
    if len(addition.facts) or fill or found.status() != "finished":
        carry_out(found, Order(addition, fill, device))
    outcome = update_outcome(found, addition)
    fared, sentence = _last_outlook(found) if outcome["snapshot"] else (None, "")
    if json:
        print_json(results_of(found).to_json(detailed=True) | {"update": outcome, "last_outlook": fared})
    elif len(addition.facts) or fill:
        _print_update(outcome)
        print(sentence, end="\n" * bool(sentence))
        report(found, json)


def _last_outlook(run: "Run") -> "tuple[JsonObject | None, str]":
    """How the outlook that stood before the update has fared, as JSON and in words."""
    if not (horizons := run.horizons(run.learned() - 2)):
        return None, ""
    from ..report.outlook import follow_up_json
    from ..report.outlook_words import follow_up_words
    from ..tasks.outlook.stored import last_outlook

    fared = last_outlook(run, horizons[0])
    return (follow_up_json(run.dataset, fared), follow_up_words(run.dataset, fared)) if fared else (None, "")


def _print_update(outcome: UpdateReport) -> None:
    if outcome["snapshot"]:
        added = "Added snapshot {snapshot}, {first} to {last}." if "first" in outcome else "Added to the graph."
        counts = "Facts: {facts:,}; new entities: {new_entities:,}; new relations: {new_relations:,}."
        print(f"{added} {counts}".format(**outcome))
    if before := outcome["before"]:
        print(f"Before learning them, the model scored MRR {cell(before['mrr'])} on {before['queries']:,} queries.")


@commands.command()
def fill(run: RunName, device: NewDevice = None, json: Json = False) -> None:
    """Score the older cells of the matrix, which updates leave empty."""
    from ..jobs.orders import Order
    from ..runs.library import find_run
    from .following import follow

    follow(find_run(run), json, Order(fill=True, device=device))


@commands.command()
def undo(run: RunName, json: Json = False) -> None:
    """Take back the latest update, or discard one that did not finish."""
    from ..jobs import worker
    from ..runs.library import find_run

    removed = worker.undo(found := find_run(run))
    held = {"facts": len(found.dataset.facts), "snapshots": found.dataset.snapshots}
    if json:
        print_json({"run": found.name, **held, "removed": len(removed.facts), "source": removed.report["source"]})
    else:
        print(f"Took back {removed.report['source']}. Facts removed: {len(removed.facts):,}; left: {held['facts']:,}.")


@commands.command()
def stop(run: RunName) -> None:
    """Ask a run's worker to stop. `resume` continues from the last finished snapshot."""
    from ..runs.library import find_run
    from ..runs.run import ACTIVE

    if (status := (found := find_run(run)).status()) not in ACTIVE:
        raise ChronopathError(f"Run {found.name} is not training: it is {status}.")
    found.request_stop()


@commands.command(hidden=True)
def worker(folder: Path) -> None:
    from ..jobs.worker import work
    from ..runs.run import Run

    work(Run(folder))


@commands.command()
def settings(
    model: str,
    undated: Annotated[bool, typer.Option("--undated", help="Those of pathsum for data without dates.")] = False,
    json: Json = False,
) -> None:
    """List what --set can change in a model."""
    from ..models.registry import find_model
    from .output import print_table

    typed = find_model(model, not undated).settings
    rows = [
        {
            "key": key,
            "default": "the data's" if key == "window" else field.default,
            "meaning": field.description,
        }
        for key, field in typed.model_fields.items()
    ]
    if json:
        print_json({"settings": rows, "presets": typed.presets})
    else:
        print_table(["Key", "Default", "Meaning"], ([str(value) for value in row.values()] for row in rows))

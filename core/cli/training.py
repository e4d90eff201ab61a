"""Commands that train: train, resume, and the worker that the app starts."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import ChronopathError
from .output import Data, Json, RunName

commands = typer.Typer()


@commands.command()
def train(
    data: Data,
    model: Annotated[str | None, typer.Option(help="Default: pathsum under forecast, else walker.")] = None,
    protocol: Annotated[Literal["completion", "forecast"] | None, typer.Option(help="Default: the data's.")] = None,
    preset: Annotated[str, typer.Option(help="A named group of settings, such as paper.")] = "default",
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting.")] = None,
    seed: Annotated[int, typer.Option(help="The model's seed.")] = 0,
    split_seed: Annotated[int, typer.Option(help="The seed of the completion protocol's split.")] = 0,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    out: Annotated[Path | None, typer.Option(help="The run's own folder, new or empty.")] = None,
    json: Json = False,
) -> None:
    """Train a model across a data set's snapshots, and test it."""
    from ..runs.config import configure
    from ..runs.library import create_run
    from .following import follow
    from .loading import open_data

    if malformed := [change for change in changes or [] if "=" not in change]:
        raise ChronopathError(f"--set takes KEY=VALUE, such as window=40, not {malformed[0]!r}.")
    config, dataset = configure(
        open_data(data),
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
def resume(run: RunName, json: Json = False) -> None:
    """Continue a run from its last checkpoint. Of a finished run, print the results."""
    from ..runs.library import find_run
    from .following import follow

    follow(find_run(run), json)


@commands.command(hidden=True)
def worker(folder: Path) -> None:
    from ..runs.run import Run
    from ..runs.worker import work

    work(Run(folder))


@commands.command()
def settings(model: str, json: Json = False) -> None:
    """List what --set can change in a model."""
    from ..models.registry import find_model
    from .output import print_json, print_table

    typed = find_model(model).settings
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

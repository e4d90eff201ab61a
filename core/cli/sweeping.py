"""The command that runs a grid of runs."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from .output import Json, print_json

commands = typer.Typer()


@commands.command()
def sweep(
    file: Annotated[Path, typer.Argument(help="A TOML file of [[grid]] tables.")],
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")] = None,
    processes: Annotated[int | None, typer.Option(min=1, help="Runs at once. Default: one for each GPU.")] = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="Use only each grid's first seeds, this many.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    out: Annotated[Path | None, typer.Option(help="Where the runs go. Default: with your other runs.")] = None,
    format: Annotated[Literal["markdown", "csv", "latex"], typer.Option()] = "markdown",
    train: Annotated[bool, typer.Option(help="With --no-train, only sum up the runs that are finished.")] = True,
    json: Json = False,
) -> None:
    """Run every combination in a grid, skipping what is finished, and print the mean and spread."""
    from ..jobs.sweep.execute import execute
    from ..jobs.sweep.plan import plan
    from ..report.sweep import render, summarise
    from ..runs.library import runs_folder

    jobs, failed = plan(file, out or runs_folder(), seeds, device), {}
    print(f"The sweep has {len(jobs)} runs.", file=sys.stderr)
    for job, problem in execute(jobs if train else [], scheduler, processes):
        print(f"{job.run.name}: {problem or 'finished'}", file=sys.stderr)
        if problem:
            failed[job.run.name] = problem
    rows = summarise(jobs)
    if json:
        print_json({"rows": [row.to_json() for row in rows], "failed": failed})
    else:
        print(render(rows, format))
    if failed:
        sys.exit(f"Error: {len(failed)} of {len(jobs)} runs failed. The same command tries them again.")


@commands.command(hidden=True)
def sweep_job(folder: Path, device: str, on_cluster: bool = False) -> None:
    if on_cluster and (cores := os.environ.get("SLURM_CPUS_PER_TASK")):  # Dask's nanny has set these to 1
        os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), cores))
    from ..jobs.sweep.execute import do_job
    from ..runs.run import Run

    do_job(Run(folder), device)

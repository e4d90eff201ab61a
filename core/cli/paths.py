"""The command that questions a run on a static graph."""

from typing import Annotated

import typer

from .output import Json, RunName, print_frame, print_json

commands = typer.Typer()


@commands.command()
def paths(
    run: RunName,
    source: Annotated[str, typer.Option(help="The entity to start from: the fact's subject.")],
    target: Annotated[str, typer.Option(help="The entity to reach: the fact's object.")],
    relation: Annotated[str, typer.Option(help="One of the run's tasks. No path uses it.")],
    walks: Annotated[int, typer.Option(min=1, max=10_000, help="How many walks to sample.")] = 50,
    top: Annotated[int, typer.Option(min=1, help="How many paths, and how many rules, to list.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the walks.")] = 0,
    json: Json = False,
) -> None:
    """Find paths between two entities of a static graph, and say how well they support a relation."""
    from ..runs.library import find_run
    from ..tasks.pairs.explorer import Explorer

    explorer = Explorer(find_run(run))
    findings = explorer.explore(explorer.fact(source, relation, target), walks, top, seed)
    if json:
        print_json(findings.to_json(explorer.dataset))
        return
    from ..report.findings import found_table, parts_words, supporting_rules, verdict

    parts = (f"{part}. {reason}" for part, reason in parts_words(explorer.dataset, findings).items())
    print(verdict(explorer.dataset, findings), *parts, *findings.notes, sep="\n")
    arrivals = f"{findings.arrivals} of {findings.walks} walks arrived." * bool(findings.walks)
    for title, found in (
        (arrivals, findings.paths),
        ("Learned rules that connect the two:", supporting_rules(findings)),
    ):
        if found:
            print(f"\n{title}")
            print_frame(found_table(explorer.dataset, found))

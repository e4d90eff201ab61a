"""The command that questions a run on a static graph, and how such a run's results are printed."""

from typing import Annotated, Any

import typer

from .output import Json, RunName, cell, print_json, print_table

commands = typer.Typer()
_COLUMNS = {"success_rate": "Success", "valid_steps": "Valid steps", "fact_map": "Fact MAP", "link_mrr": "Link MRR"}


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
    (print_json if json else _print_findings)(findings.to_json(explorer.dataset))


def _print_findings(findings: dict[str, Any]) -> None:
    def words(path: dict[str, Any]) -> str:
        return "; ".join(" | ".join(fact) for fact in path["facts"])

    beside = "" if findings["base_rate"] is None else f" (with no evidence, {cell(findings['base_rate'])})"
    print("{source} | {relation} | {target}: score {support:.3f}".format(**findings) + beside)
    for note in findings["notes"]:
        print(note)
    if findings["walks"]:
        print("\n{arrivals} of {walks} walks arrived.".format(**findings))
    if found := findings["paths"]:
        print_table(["Walks", "Score", "Path"], ([path["walks"], path["weight"], words(path)] for path in found))
    if rules := findings["rules"]:
        print("\nLearned rules that connect the two:")
        print_table(["Score", "For example"], ([path["weight"], words(path)] for path in rules))


def print_static_results(figures: dict[str, Any]) -> None:
    rows = [(task["task"], task) for task in figures["tasks"]]
    rows += [("Mean over tasks", figures), ("Chance", figures["chance"])]
    print(f"Run {figures['run']}: {figures['model']} on held-out pairs")
    print_table(
        ["Task", "Pairs", "Ceiling", *_COLUMNS.values()],
        ([name, *map(row.get, ("test_pairs", "ceiling", *_COLUMNS))] for name, row in rows),
    )
    print("The ceiling is the share of pairs that any path connects. Chance of success is a random walker's.")
    if len(by_rounds := figures["fact_map_by_rounds"]) > 1:
        print("Fact MAP by rounds: " + ", ".join(f"{cell(value)} at {rounds}" for rounds, value in by_rounds.items()))

"""The command that lists a run's rules."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .output import Json, RunName, from_one, print_json, print_table

if TYPE_CHECKING:
    from ..storage import JsonObject

commands = typer.Typer()


@commands.command()
def rules(
    run: RunName,
    head: Annotated[str | None, typer.Option(help="Only the rules for this relation.")] = None,
    order: Annotated[
        Literal["rise", "confidence", "support"],
        typer.Option(help="Rise is how much more often the head comes after the body than before it."),
    ] = "rise",
    top: Annotated[int | None, typer.Option(min=1, help="Default: 30, or all with --json.")] = None,
    snapshot: Annotated[int | None, typer.Option(min=1, help="Count up to this snapshot's end. Default: all.")] = None,
    json: Json = False,
) -> None:
    """List the rules that a run's facts follow."""
    from ..runs.library import find_run
    from ..tasks.registry import task_of
    from ..tasks.rules import listed_rules

    found = find_run(run)
    table, relations = listed_rules(found, from_one(snapshot), head, order), found.dataset.relations
    listed = [table[row].to_json(relations) for row in range(len(table))[: top or (None if json else 30)]]
    if json:
        print_json({"rules": listed})
    elif listed:
        body = "Body, latest step first" if found.dataset.clock else "Body"
        columns = ["Confidence", "Support", "Of", "Pairs", "Before", "After", "Head", body]
        kept = range(len(columns)) if found.dataset.clock else (0, 1, 2, 6, 7)
        print_table([columns[at] for at in kept], ([row[at] for at in kept] for row in map(_row, listed)))
    else:
        print(f"No rule predicts {head}." if head else task_of(found).no_rules)


def _row(rule: "JsonObject") -> list[object]:
    def words(step: "JsonObject") -> str:
        return f"<-[{step['relation']}]-" if step["inverse"] else f"-[{step['relation']}]->"

    return [
        f"{'~' * rule['estimated']}{rule['confidence']:.3f}" if rule["body_support"] else "too early",
        *(rule[key] for key in ("support", "body_support", "pairs", "before", "after")),
        f"X {words(rule['head'])} Y",
        f"X {' * '.join(map(words, rule['body']))} Y",
    ]

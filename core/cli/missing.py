"""The command that says what a graph without dates is likeliest to lack."""

from typing import Annotated

import typer

from .output import Json, RunName, print_json

commands = typer.Typer()


@commands.command()
def missing(
    run: RunName,
    entity: Annotated[str | None, typer.Option(help="Only facts with this entity at either end.")] = None,
    relation: Annotated[str | None, typer.Option(help="Only facts of this relation.")] = None,
    top: Annotated[int, typer.Option(min=1)] = 20,
    json: Json = False,
) -> None:
    """List the likeliest facts that a graph without dates lacks, each with its reason and its record."""
    from ..report.missing import NONE, band_words, missing_json, reason_words, trial_words
    from ..report.words import fact_words
    from ..runs.library import find_run
    from ..tasks.ranking.missing import Missing
    from ..tasks.ranking.predictor import Predictor

    source = Missing(Predictor(find_run(run)))
    dataset, suggestions = source.dataset, source.suggest(top, entity, relation)
    if json:
        print_json(missing_json(dataset, suggestions, source.trial))
        return
    print(trial_words(source.trial) if suggestions else NONE)
    for each in suggestions:
        held_out = " [a held-out fact]" * each.prediction.answers[0].recorded
        print(f"{each.score:.2f} {fact_words(dataset, each.fact)}{held_out}")
        print(f"     Because: {reason_words(dataset, each)}")
        print(f"     Test facts among the tested suggestions nearest in score: {band_words(each.band)}")

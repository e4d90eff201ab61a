"""The evidence that rests on entities like the subject, or like its known answers."""

import pandas as pd

from core.report.pictures.look_alikes import look_alikes_picture
from core.report.tables import facts_table
from core.report.words import fact_words, path_words, percent

from ..shared.components import as_table, graph, table
from ..shared.text import hint, say
from .scene import Scene


def look_alikes_view(scene: Scene) -> None:
    dataset, answer = scene.dataset, scene.focus.answer
    name, paths = dataset.entities[answer.entity], {n: path for n, path in enumerate(answer.paths, 1) if path.alike}
    if not paths:
        say(f"No look-alike speaks for {name}. Choose another answer, or see its Paths.", "reading")
        return
    number = next((n for n, path in paths.items() if path is scene.focus.path), min(paths))
    path = paths[number]
    sentence = f"{path_words(dataset, path)}. This gives {name} {percent(path.probability)}."
    say(sentence, "reading")
    graph(look_alikes_picture(dataset, scene.query, path), "look-alikes", sentence, scene.select)
    hint("The first lane is the fact in question. Each lane below it is a look-alike that bears it out.")
    frame = pd.DataFrame(
        {
            "like": dataset.entities[each.edges[0].source],
            "in that": fact_words(dataset, each.edges[0].fact),
            "bear it out": f"{len(each.alike):,} of {each.among:,}",
            "probability": each.probability,
        }
        for each in paths.values()
    )
    picks = [{"answer": answer.entity, "path": each} for each in paths]
    table(frame, "look-alike rows", picks, scene.select, [list(paths).index(number)])
    as_table("look-alikes", lambda: facts_table(dataset, [edge.fact for edge in path.edges[:]]), "All of its facts")

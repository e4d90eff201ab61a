"""An explanation as one HTML file that needs no network."""

import json
from dataclasses import replace
from html import escape

from ...runs.run import Run
from ...storage import JsonObject
from ...tasks.ranking.prediction import Answer, Prediction
from ..highlight import Highlight
from ..tables import answers_table, paths_table, table_data
from ..words import fact_words, notes_of, question
from .explanation import prediction_picture
from .files import NETWORK_SCRIPTS, VIS_SCRIPT, asset
from .merged import SELECTED_PATHS, path_moves, prediction_network
from .network import network_data, walk_data
from .vis import vis_data


def explanation_page(run: Run, prediction: Prediction, focus: Highlight | None = None) -> str:
    """Its answers, paths, facts and rules can be clicked, as in the app."""
    dataset, focus = run.dataset, focus or Highlight.on(prediction)
    data = {
        "table": table_data(answers_table(dataset, prediction)[["rank", "answer", "probability", "recorded"]]),
        "answers": [_answer(run, prediction, answer, focus) for answer in prediction.answers],
        "first": {"answer": focus.answer.entity, "path": _number(focus)},
    }
    terms = f", after snapshot {prediction.snapshot + 1}, under the {dataset.protocol} protocol" * bool(dataset.clock)
    about = f"{run.config.model} on {dataset.name}{terms} (run {run.name})."
    # The template's own braces are filled in one pass, so a name that looks like a field stays a name.
    return asset("explanation.html").format(
        question=escape(question(dataset, prediction.query)),
        terms=escape(prediction.terms),
        about=escape(about),
        notes="".join(f'<p class="note">{escape(note)}</p>' for note in _notes(run, prediction)),
        style=asset("parts.css", "network.css", "explanation.css"),
        library=VIS_SCRIPT.read_text(encoding="utf-8"),
        script=asset("shared.js", "graph.js", "table.js", *NETWORK_SCRIPTS, "explanation.js"),
        data=json.dumps(data).replace("<", "\\u003c"),
    )


def _number(focus: Highlight) -> int:
    return next((number for number, path in enumerate(focus.answer.paths, 1) if path is focus.path), 0)


def _answer(run: Run, prediction: Prediction, answer: Answer, chosen: Highlight) -> JsonObject:
    """All that the page shows while this answer is selected. Every path that it lists has a lane."""
    dataset, count = run.dataset, max(SELECTED_PATHS, _number(chosen) * (answer is chosen.answer))
    listed = replace(answer, paths=answer.paths[:count])
    # The answer that the page was made for keeps a lane whichever is selected, and so does the likeliest.
    rivals = list(dict.fromkeys(each.entity for each in (answer, chosen.answer, *prediction.answers)))[:3]
    beside = (each for each in prediction.answers if each.entity in rivals)
    drawn = tuple(listed if each is answer else replace(each, paths=each.paths[:1]) for each in beside)
    lanes = prediction_picture(dataset, replace(prediction, answers=drawn), Highlight(listed), lanes=count + 2)
    focus, numbers = Highlight(answer), range(1, len(listed.paths) + 1)
    picks = [node["pick"] for node in lanes.nodes.values() if (node.get("pick") or {}).get("answer") == answer.entity]
    places = {(0, 0, 0), *((pick.get("path", 0), pick.get("edge", 0), pick.get("rule", 0)) for pick in picks)}
    highlights = {" ".join(map(str, at)): Highlight.on(prediction, answer.entity, *at) for at in sorted(places)}
    words = "Blue lines hold only the facts of these paths. Drag, or scroll to zoom."
    return {
        "entity": answer.entity,
        "title": f"The likeliest {count} of {len(answer.paths):,} paths" if len(answer.paths) > count else "Paths",
        "lanes": vis_data(lanes),
        "network": network_data(replace(prediction_network(dataset, prediction, focus, count), words=words)),
        "walks": [walk_data(path_moves(dataset, prediction.query.subject, answer, n, focus)) for n in numbers],
        "table": table_data(paths_table(dataset, [listed]).drop(columns="answer")),
        "readings": {key: each.reading(dataset, prediction, run.config.window) for key, each in highlights.items()},
    }


def _notes(run: Run, prediction: Prediction) -> list[str]:
    changes = [("switched off", fact) for fact in prediction.without] + [("added", fact) for fact in prediction.added]
    what_if = [f"What if: {fact_words(run.dataset, fact)} is {change}." for change, fact in changes]
    return notes_of(run.dataset, prediction) + what_if

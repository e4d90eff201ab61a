"""An explanation as one HTML file that needs no network."""

import json
from html import escape

import pandas as pd

from ..insight.focus import Focus, featured
from ..insight.tables import answers_table, paths_table, table_data
from ..insight.words import fact_words, question
from ..runs.prediction import Prediction
from ..runs.run import Run
from .explanation import prediction_picture
from .files import VIS_SCRIPT, asset
from .network import vis_data

_LANES, _PATHS_LISTED = 10, 10


def explanation_page(run: Run, prediction: Prediction, focus: Focus | None = None) -> str:
    """Its answers and paths can be clicked, as in the app."""
    dataset, window, focus = run.dataset, run.config.settings["window"], focus or Focus.on(prediction)

    def state(selected: Focus) -> dict[str, object]:
        picture = prediction_picture(dataset, prediction, selected, 1100, _LANES)
        return {"picture": vis_data(picture), "reading": selected.reading(dataset, prediction, window)}

    states = {"": state(focus)}
    for answer, numbers in featured(prediction, focus, _LANES):
        for number in (0, *numbers):
            states[f"{answer.entity} {number}"] = state(Focus.on(prediction, answer.entity, number))
    paths = pd.concat(paths_table(dataset, [answer]).head(_PATHS_LISTED) for answer in prediction.answers)
    data = {"states": states, "answers": table_data(answers_table(dataset, prediction)), "paths": table_data(paths)}
    about = (
        f"{run.config.model} on {dataset.name}, after snapshot {prediction.snapshot + 1}, "
        f"under the {dataset.protocol} protocol (run {run.name})."
    )
    # The template's own braces are filled in one pass, so a name that looks like a field stays a name.
    return asset("explanation.html").format(
        question=escape(question(dataset, prediction.query)),
        about=escape(about),
        notes="".join(f'<p class="note">{escape(note)}</p>' for note in _notes(run, prediction)),
        style=asset("parts.css", "explanation.css"),
        library=VIS_SCRIPT.read_text(encoding="utf-8"),
        script=asset("shared.js", "graph.js", "table.js", "explanation.js"),
        data=json.dumps(data).replace("<", "\\u003c"),
    )


def _notes(run: Run, prediction: Prediction) -> list[str]:
    changes = [("switched off", fact) for fact in prediction.without] + [("added", fact) for fact in prediction.added]
    return [*prediction.notes, *(f"What if: {fact_words(run.dataset, fact)} is {change}." for change, fact in changes)]

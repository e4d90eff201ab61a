"""The lesson's steps that look into runs on the demo world."""

from math import nan
from typing import Any

import streamlit as st

from core.data.dataset import Dataset
from core.data.splits import Protocol
from core.report.highlight import Highlight
from core.report.pictures.explanation import prediction_picture
from core.report.pictures.training import matrix_chart
from core.report.sameness import data_digest, run_digest
from core.report.tables import paths_table
from core.report.words import answer_words, question
from core.runs.library import list_runs
from core.runs.run import Run
from core.tasks.ranking.results import RankingResults
from core.tasks.ranking.tables import matrix_table

from ..shared import url
from ..shared.components import as_table, chart, graph, table
from ..shared.opened import opened
from ..shared.runs import screen_for, start
from ..shared.text import hint, say
from ..train.new_run import PROTOCOLS
from . import cases as lesson
from .training import finished
from .world import WIDTH, cases_of, demo, try_this


def _demo_runs(protocol: Protocol = "completion") -> list[Run]:
    """Those on the very facts of the lesson, with no update since."""
    runs = [run for run in list_runs() if screen_for(run) == "explain" and run.config.protocol == protocol]
    facts = data_digest(demo().under(protocol)).facts
    return [run for run in runs if run.config.data == demo().name and run_digest(run).facts == facts]


def _trained(model: str, protocol: Protocol = "completion") -> Run | None:
    runs = [run for run in _demo_runs(protocol) if run.config.model == model]
    return finished(runs, model, protocol, lambda: start(demo(), model, protocol=protocol))


def newcomer(words: Any, stage: Any) -> None:
    with words:
        st.markdown(
            "A town founded this month was in no training so far, so nothing has been learned about it. Yet it has "
            "facts, and their **relations** are familiar.\n\nThe walker starts a new town from the relations around "
            "it, and judges a move by how long ago it was rather than by its date. So what it learned about old "
            "towns carries over to new ones, and to new dates."
        )
    with stage:
        run = _trained("walker")
    if not run:
        return
    source = opened(run)
    dataset, found = source.dataset, lesson.newcomers(source.run)
    towns = {dataset.entities[starter.query.subject]: starter for starter in found.best}
    with words:
        try_this("Ask the model that has never met the town, then the one that has.")
        query, answer = towns[url.choice(st.selectbox, "A new town", "town", list(towns), resets=["model"])]
        new = dataset.snapshot_at(query.time) + 1
        met = {new - 1: f"After snapshot {new - 1}: never met it", new: f"After snapshot {new}: trained on it"}
        snapshot = url.choice(st.radio, "The model", "model", list(met), format_func=met.get)
    with stage:
        with st.spinner("Loading the model"):
            prediction = source.predict(query, 3, explain=(answer,), snapshot=snapshot - 1)
        drawn = lesson.without_slight_paths(prediction, answer)
        say(question(dataset, query), "title")
        say(f"A right answer: {answer_words(dataset, Highlight.on(prediction, answer).answer)}", "reading")
        graph(prediction_picture(dataset, drawn, Highlight.on(drawn, answer), WIDTH, 4), "newcomer", "Its main paths")
        hint(f"The slightest paths are not drawn. {prediction.terms}")
        hint(
            f"These towns are its best cases. Over all {found.queries:,} test queries about such towns, its MRR is "
            f"{found.mrr_before:.2f} before it has met them and {found.mrr_after:.2f} after."
        )
        as_table("paths", lambda: paths_table(dataset, prediction.answers))


def forgetting(words: Any, stage: Any) -> None:
    with words:
        st.markdown(
            "After each snapshot the model sits every test so far, and the next one too. That fills a **matrix**.\n\n"
            "**Forward transfer (FWT)** is the mean just right of the diagonal: how well it does on a month before "
            "learning it. **Backward transfer (BWT)** is how far the last row lies above the diagonal. Below zero, "
            "new lessons have overwritten old ones: it is **forgetting**."
        )
        try_this("Follow one test set down its column. Then try transe, which only fine-tunes, and lkge.")
        models = dict.fromkeys(["walker", "transe", "lkge", *(run.config.model for run in _demo_runs())])
        model = url.choice(st.selectbox, "Model", "model", list(models))
        numbers = range(1, demo().snapshots)
        tested = url.choice(st.segmented_control, "Test set", "test", numbers, required=True) - 1
    with stage:
        if not (run := _trained(model)):
            return
        results = RankingResults(run)
        figures, exact = results.figures, results.transfer.matrix()
        matrix = [[round(mrr, 3) if mrr else nan for mrr in row] for row in exact]  # so the sums work as read
        then, now = matrix[tested][tested], matrix[-1][tested]
        say(
            f"On test set {tested + 1}, {model} scored {then:.3f} when it had just learned it, and {now:.3f} at the "
            f"end: a change of {now - then:+.3f}.",
            "reading",
        )
        outlined = [(tested, tested), (len(matrix) - 1, tested)]
        chart(matrix_chart(exact, "completion", height=300, outlined=outlined), "lesson matrix")
        ahead = [matrix[i - 1][i] for i in numbers]
        changes = [matrix[-1][i - 1] - matrix[i - 1][i - 1] for i in numbers]
        say(f"FWT = the mean of {', '.join(f'{each:.3f}' for each in ahead)} = {figures['fwt']:.3f}")
        say(f"BWT = the mean of {', '.join(f'{each:+.3f}' for each in changes)} = {figures['bwt']:+z.3f}")
        as_table("matrix", lambda: matrix_table(exact, "completion"))


def protocols(words: Any, stage: Any) -> None:
    with words:
        st.markdown(
            "A score depends on what a query may see. **Completion**, the lifelong paper's protocol, hides facts at "
            "random, so some clues are missing but the query's own day is in view. **Forecast** hides the future: "
            "every earlier fact is in view, and nothing of the same day.\n\nIn news data, same-day facts give a lot "
            "away. In the demo, causes come days ahead, so it is hiding them that hurts. Either way, figures from two "
            "protocols cannot be compared, so Chronopath never puts them on one axis."
        )
        try_this("Switch the protocol and see which facts come and go. Then train under both.")
        protocol = url.choice(st.radio, "Protocol", "protocol", list(PROTOCOLS), horizontal=True)
    with stage:
        under = {name: demo().under(name) for name in PROTOCOLS}
        case = next(case for case in cases_of(1) if _tells_apart(under, case))
        sight = lesson.sight_table(under[protocol], case)
        say(question(demo(), case.query), "title")
        table(sight, "sight", lit=sight.index[sight["visible"]].tolist(), height=260)
        for column, name in zip(st.columns(2, border=True), PROTOCOLS, strict=True):
            with column:
                say(f"Under {name}", "title")
                if run := _trained("walker", name):
                    own, beside = (results := RankingResults(run)).score, results.baseline["mrr"]
                    say(f"The walker's MRR is {own:.3f}; recurrency's is {beside:.3f}.")


def _tells_apart(under: dict[Protocol, Dataset], case: lesson.Case) -> bool:
    """Whether each protocol shows the query something that the other hides."""
    first, second = (lesson.sight_table(dataset, case)["visible"] for dataset in under.values())
    return bool((first & ~second).any() and (second & ~first).any())

"""How is it learning?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.runs.run import Run
from pages.shared import url
from pages.shared.runs import choose_run, header, report_missing_run
from pages.shared.text import problems_shown, say
from pages.train import pairs, ranking
from pages.train.new_run import new_run_form
from pages.train.results import show_results, show_settings
from pages.train.updating import update_form
from pages.train.watching import live

VIEWS: dict[str, dict[str, Callable[[Run], None]]] = {  # for each kind of question
    "ranking": {
        "Progress": partial(live, draw=ranking.learning),
        "Results": show_results,
        "Add new facts": update_form,
    },
    "pairs": {"Progress": partial(live, draw=pairs.learning)},
}

with header("How is it learning?"):
    run = choose_run(ready=False)
row = st.container(horizontal=True, gap="medium", wrap=False)
form, panel = row.container(border=True, width=270), row.container()
with form, problems_shown():
    st.subheader("A new run", anchor=False)
    new_run_form()
with panel, problems_shown():
    report_missing_run()
    if run is None:
        say("Choose a data set and a model, and press Start training. Its progress appears here.", "lead")
    else:
        views = VIEWS[run.config.entry.task] | {"Settings": show_settings}
        url.tabs({name: partial(view, run) for name, view in views.items()})

"""How is it learning?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.runs.run import Run
from pages.shared import url
from pages.shared.runs import choose_run, header, report_missing_run
from pages.shared.text import problems_shown, say
from pages.train.new_run import new_run_form
from pages.train.pairs import static_learning
from pages.train.results import show_results, show_settings
from pages.train.updating import update_form
from pages.train.watching import learning, live

Views = dict[str, Callable[[Run], None]]
TEMPORAL: Views = {"Progress": partial(live, draw=learning), "Results": show_results, "Add new facts": update_form}
STATIC: Views = {"Progress": partial(live, draw=static_learning)}

with header("How is it learning?"):
    run = choose_run(lambda _: True, learned=False)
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
        views = STATIC if run.config.entry.static else TEMPORAL
        url.tabs({name: partial(view, run) for name, view in (views | {"Settings": show_settings}).items()})

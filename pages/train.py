"""How is it learning?"""

from functools import partial

import streamlit as st

from pages.parts import url
from pages.parts.new_run import new_run_form
from pages.parts.results import show_results, show_settings
from pages.parts.runs import choose_run, header, report_missing_run
from pages.parts.text import problems_shown, say
from pages.parts.watching import learning, live

with header("How is it learning?"):
    run = choose_run(lambda _: True, learned=False)
form, view = st.columns([1, 3.3], gap="medium")
with form, st.container(border=True), problems_shown():
    st.subheader("A new run", anchor=False)
    new_run_form()
with view, problems_shown():
    report_missing_run()
    if run is None:
        say("Choose a data set and a model, and press Start training. Its progress appears here.", "lead")
    else:
        run.config  # noqa: B018  a damaged or newer run says so here
        views = {"Progress": partial(live, run, learning), "Results": partial(show_results, run)}
        url.tabs({**views, "Settings": partial(show_settings, run)})

"""What is likely to happen?"""

import streamlit as st

from pages.outlook.fitting import await_fit, choose_horizon
from pages.shared import url
from pages.shared.opened import opened
from pages.shared.runs import choose_run, header, nothing_yet, report_missing_run

row = header("What is likely to happen?")
reminder = row.container(horizontal=True, vertical_alignment="center", width="content")
with row:
    run = choose_run("outlook", ready=False)
with st.container():
    report_missing_run()
if run is None:
    purpose = "Here you see what is likely to happen next, why, and how often such forecasts have come true."
    nothing_yet(purpose, "outlook")
    url.link("data", "Or start from your own event log", **{"import": "outlook"})
    st.stop()

source = opened(run)
with row:
    horizon = choose_horizon(source.dataset)
with st.container():
    is_fitted = await_fit(source, horizon)
with st.spinner("Loading the model"):
    from pages.outlook.views import show  # loads torch, while the worker is busy doing the same

if is_fitted:
    show(source.outlooks(horizon), row, reminder)

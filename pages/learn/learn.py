"""How does it work?"""

import streamlit as st

from pages.learn import finding, models, world
from pages.shared import url
from pages.shared.runs import header

STEPS = {
    "A growing graph": world.growing,
    "A query": world.querying,
    "A walk": world.walking,
    "Counting a rule": world.counting,
    "A new entity": models.newcomer,
    "Forgetting": models.forgetting,
    "The protocol": models.protocols,
    "No dates": finding.finding,
}
OF_ONE_STEP = (
    "snapshot",
    "case",
    "guess",
    "window",
    "walk",
    "head",
    "town",
    "model",
    "test",
    "protocol",
    "stage",
    "move",
)

row, titles = header("How does it work?"), list(STEPS)
step = url.choice(
    st.segmented_control,
    "Step",
    "step",
    range(1, len(titles) + 1),
    resets=OF_ONE_STEP,
    format_func=lambda number: f"{number} · {titles[number - 1]}",
    required=True,
    label_visibility="collapsed",
    width="stretch",
)
with row:
    st.button("Back", disabled=step == 1, on_click=url.keep_only, kwargs={"step": step - 1})
    if step < len(titles):
        st.button("Next", type="primary", on_click=url.keep_only, kwargs={"step": step + 1})
    elif st.button("Ask your own query", type="primary"):
        url.go("explain")
STEPS[titles[step - 1]](*st.columns([1, 2.3], gap="medium"))

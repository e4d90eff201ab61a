"""What this is, and the first step."""

from urllib.parse import quote

import streamlit as st

from core.report.pictures.files import asset
from core.storage import home
from pages.shared import url
from pages.shared.text import hint, say

QUESTIONS = {
    "outlook": ("What is likely to happen?", "The facts likeliest to come next, why, and how far to trust that."),
    "missing": ("What is missing?", "In a graph without dates: the facts that it is likeliest to lack, and why."),
    "explain": ("Why this answer?", "Ask who will do what to whom, and see the paths behind each answer."),
    "rules": ("What has it learned?", "Patterns in plain sentences, how often they hold, and how that drifts."),
    "compare": ("Which is better, and where?", "Runs side by side, beside a simple baseline."),
    "data": ("What is in the data?", "Look through a benchmark, or bring your own event log."),
    "train": ("How is it learning?", "Train a model and watch it, snapshot by snapshot."),
    "learn": ("How does it work?", "A ten-minute lesson, with something to try at each step."),
}
OWN_FILE = "Bring your own event log, and see what is likely next"
STORY = (
    "From the demo: Hazelgate raids Nettlevale, and five days later Nettleford vows to defend it. Whom will "
    "Nettleford boycott? The path points to Hazelgate, and that is what happens."
)

st.space("medium")
words, picture = st.columns([1.1, 1], gap="large", vertical_alignment="center")
with picture:
    source = f"data:image/svg+xml,{quote(asset('start.svg'))}"
    st.html(f'<img src="{source}" alt="Two facts, and the one that they predict" style="width: min(100%, 560px)">')
    hint(STORY)
with words:
    st.title("Chronopath", anchor=False)
    say(
        "Chronopath learns from a growing record of who did what to whom and when, predicts what is missing or comes "
        "next, and shows you the chain of events behind every answer.",
        "lead",
    )
    st.space("small")

if any(home().glob("runs/*/config.json")):
    with words:
        url.link("data", OWN_FILE, "upload", **{"import": "outlook"})
    st.space("small")
    cells = [cell for across in (4, 4) for cell in st.columns(across, border=True)]
    for cell, (screen, (question, about)) in zip(cells, QUESTIONS.items(), strict=True):
        with cell:
            url.link(screen, f"**{question}**")
            say(about)
else:
    with words:
        if st.button("Train the demo", type="primary", icon=":material/play_arrow:"):
            from pages.shared.runs import start_demo  # after the first paint, which needs none of the core

            start_demo()
        hint("The demo is a small invented world. It needs no download and trains in about half a minute.")
        url.link("data", OWN_FILE, "upload", **{"import": "outlook"})

"""Chronopath's explorer: `streamlit run app.py`."""

import streamlit as st

from pages.parts.shell import routes, shell

app = st.App(shell, routes=routes())

"""Chronopath's explorer: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.parts.origin import OwnPagesOnly
from pages.parts.shell import routes, shell

app = st.App(shell, routes=routes(), middleware=[Middleware(OwnPagesOnly)])

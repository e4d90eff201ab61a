"""Chronopath's explorer: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.shared.origin import OwnPagesOnly
from pages.shared.shell import routes, shell

app = st.App(shell, routes=routes(), middleware=[Middleware(OwnPagesOnly)])

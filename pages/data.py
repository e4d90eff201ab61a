"""What is in the data?"""

import streamlit as st

from core.data.catalogue import CATALOGUE
from pages.parts import url
from pages.parts.browsing import FILTERS, show_dataset
from pages.parts.runs import header
from pages.parts.sources import credit, data_names, dataset_named, is_available, offer_download
from pages.parts.text import say

row = header("What is in the data?")
with row:
    name = url.choice(
        st.selectbox, "Data set", "data", data_names(), resets=FILTERS, width=260, label_visibility="collapsed"
    )
if name in CATALOGUE:
    say(f"{CATALOGUE[name].summary}.")
if is_available(name):
    if row.button("Train on this", type="primary", icon=":material/model_training:"):
        url.go("train", data=name)
    with st.spinner("Reading the facts"):
        dataset = dataset_named(name)
    show_dataset(dataset)
    credit(name)
else:
    offer_download(name)

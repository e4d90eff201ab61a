"""What is in the data?"""

import streamlit as st

from core.data.catalogue import CATALOGUE
from core.data.library import delete_dataset
from pages.data.browsing import FILTERS, show_dataset
from pages.data.importing import import_form
from pages.shared import url
from pages.shared.runs import header
from pages.shared.sources import choose_data, credit, dataset_named, is_available, offer_download, require_known
from pages.shared.text import hint, say

if url.text("import"):
    header("What is in your file?").button("Cancel", on_click=url.change, kwargs={"import": None})
    import_form()
    st.stop()

row = header("What is in the data?")
with row:
    name = choose_data("Data set", FILTERS, width=260, label_visibility="collapsed")
    st.button("Import your own", icon=":material/upload:", on_click=url.change, kwargs={"import": "file"})
require_known(name)
say(f"{CATALOGUE[name].summary}." if name in CATALOGUE else "Imported from your own file.")
if not is_available(name):
    offer_download(name)
    st.stop()

if row.button("Train on this", type="primary", icon=":material/model_training:"):
    url.go("train", data=name)
with st.spinner("Reading the facts"):
    dataset = dataset_named(name)
show_dataset(dataset)
credit(name)
if name not in CATALOGUE:
    with st.popover("Remove this data set", type="tertiary", icon=":material/delete:"):
        hint("Your own file is not touched, and runs keep their copy of the facts.")
        if st.button("Remove it"):
            delete_dataset(name)
            url.keep_only()
            st.rerun()

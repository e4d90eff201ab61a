"""The data sets on offer, and the consent that comes before a download."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import streamlit as st

from core.data.catalogue import CATALOGUE
from core.data.dataset import Dataset
from core.data.library import is_known, open_dataset, stored_fingerprints
from core.errors import ChronopathError

from . import url
from .text import Look, problems_shown, say


def choose_data(label: str, resets: Sequence[str], **look: Any) -> str:
    """A name that is not here stays in the box, so that no other data is shown or trained on in its place."""
    names = [*CATALOGUE, *stored_fingerprints(), *url.texts("data")]
    return url.choice(st.selectbox, label, "data", list(dict.fromkeys(names)), resets=resets, **look)


def require_known(name: str) -> None:
    if not is_known(name):
        raise ChronopathError(f"There is no data set {name!r} here. It may have been removed. Choose another.")


def dataset_named(name: str) -> Dataset:
    return _dataset(name, stored_fingerprints().get(name))


@lru_cache(3)
def _dataset(name: str, _fingerprint: str | None) -> Dataset:
    """An imported data set can be removed, and its name given to another."""
    return open_dataset(name)


def is_available(name: str) -> bool:
    return name not in CATALOGUE or CATALOGUE[name].available


def credit(name: str, look: Look = "hint") -> None:
    if name in CATALOGUE and (source := CATALOGUE[name].source):
        say(f"Credit: {source.credit}", look)
        say(f"Terms: {source.terms}", look)


def offer_download(name: str) -> None:
    """Nothing is fetched until the credit and the terms have been shown and the button pressed."""
    source = CATALOGUE[name].source
    assert source
    say("This data set is not on this machine yet. It comes from its publishers, on their terms.", "note")
    credit(name, "prose")
    if st.button(f"Download {source.bytes / 1e6:.1f} MB", type="primary", icon=":material/download:"):
        with problems_shown(), st.spinner("Downloading"):
            source.fetch()
            st.rerun()

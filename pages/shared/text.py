"""Text that may hold users' names. None of it passes through Markdown, so a name is never taken for markup."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from core.errors import ChronopathError

from .wording import in_app_words

Look = Literal["prose", "hint", "reading", "note", "problem", "title", "lead"]
_ROLES = {"problem": "alert", "reading": "status"}


def say(words: str, look: Look = "prose", width: Literal["stretch", "content"] = "stretch") -> None:
    role = f' role="{_ROLES[look]}"' if look in _ROLES else ""
    words = in_app_words(words) if look in ("problem", "note") else words
    st.html(f'<p class="{look}"{role}>{html.escape(words)}</p>', width=width)


def hint(words: str) -> None:
    say(words, "hint")


@contextmanager
def problems_shown() -> Iterator[None]:
    """What a user can put right is a message in its place, and the rest of the screen goes on."""
    try:
        yield
    except (ChronopathError, OSError) as error:
        say(str(error), "problem")

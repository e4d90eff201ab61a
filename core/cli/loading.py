"""Opening DATA from the command line."""

import sys

from ..data.catalogue import CATALOGUE, load_dataset
from ..data.dataset import Dataset


def open_data(data: str) -> Dataset:
    """A download is announced with its credit and terms before it begins."""
    if data in CATALOGUE and (source := CATALOGUE[data].source) and source.missing():
        notice = f"Downloading {source.name} ({source.bytes / 1e6:.1f} MB)."
        print(f"{notice}\nCredit: {source.credit}\nTerms: {source.terms}", file=sys.stderr)
    return load_dataset(data)

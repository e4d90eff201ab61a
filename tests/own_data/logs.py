"""Small logs, and ways to write and read them."""

import csv
import io
from datetime import date, timedelta

import numpy as np

from core.data.importing.files import File
from core.data.importing.importer import import_data
from core.data.importing.options import Options

HEADER = ["subject", "relation", "object", "date"]
ROWS = [
    ["Zoë Müller", "visits", "Acme, Inc.", "2024-01-15"],
    ["NA", "calls", "007", "2024-01-16"],
    ["null", "visits", "José Peña", "2024-02-03"],
    ["José Peña", "pays", "NA", "2024-02-20"],
    ["007", "calls", 'The "Rock"', "2024-03-01"],
    ["Acme, Inc.", "pays", "null", "2024-03-25"],
]


def text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def upload(rows, name="log.csv"):
    content = text(rows) if isinstance(rows, list) else rows
    return File(name, content.encode() if isinstance(content, str) else content)


def read(rows, name="log.csv", **options):
    return import_data(upload(rows, name), Options(**options))


def named(dataset, facts=None):
    return sorted(
        [dataset.entities[s], dataset.relations[r], dataset.entities[o], dataset.label(t)]
        for s, r, o, t in (dataset.facts if facts is None else facts)
    )


def log(days=range(40), each=8, entities=25, seed=0):
    """Distinct random facts, `each` for every day, counted from 2024-01-01."""
    random, rows = np.random.default_rng(seed), []
    for day in days:
        for number in random.choice(entities * entities * 3, each, replace=False):
            s, r, o = np.unravel_index(number, (entities, 3, entities))
            rows.append([f"e{s}", f"r{r}", f"e{o}", str(date(2024, 1, 1) + timedelta(day))])
    return rows

import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.report.tables import table_data, to_csv, to_json
from core.tasks.ranking.tables import matrix_table


def read_back(table):
    return list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =x", "\t=x", "007", "1-2", "3/4", "1e5", "TRUE"])
def test_what_a_spreadsheet_would_convert_is_marked_as_text(name):
    table = pd.DataFrame({"subject": [name], name: [-0.5], "time": ["2014-12-25"]})
    assert read_back(table) == [["subject", f"'{name}", "time"], [f"'{name}", "-0.5", "2014-12-25"]]
    assert json.loads(to_json(table))[0]["subject"] == name


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1))
def test_any_name_comes_back_whole_and_is_never_a_formula(name):
    _, (cell, _) = read_back(pd.DataFrame({"subject": [name], "facts": [1]}))
    assert cell in (name, f"'{name}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


def test_cells_are_shown_by_what_they_mean():
    table = pd.DataFrame({"rank": [2.5], "probability": [0.25], "mrr": [0.25], "time": [2014], "rule": [None]})
    shown = {column["name"]: column["cells"][0] for column in table_data(table)["columns"]}
    assert shown == {"Rank": "2.5", "Probability": "25%", "MRR": "0.250", "Time": "2014", "Rule": ""}


def test_only_forecast_cells_left_of_the_diagonal_are_retrospective():
    matrix = [[0.1, 0.2], [0.3, 0.4]]
    assert matrix_table(matrix, "forecast").query("kind == 'retrospective'")["mrr"].tolist() == [0.3]
    assert "retrospective" not in matrix_table(matrix, "completion")["kind"].tolist()

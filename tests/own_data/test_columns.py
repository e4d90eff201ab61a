"""Columns are told by what they hold, or the user is asked."""

import re

import numpy as np
import pytest

from core.data.importing.layout import UnsettledError
from core.data.importing.merging import read_addition
from core.data.importing.options import Options
from core.data.importing.queries import read_queries
from core.errors import ChronopathError
from core.graph.names import LINKS_TO
from core.report.forecasts import forecast_table
from core.storage import benchmark_folder
from core.tasks.ranking.predictor import Predictor
from tests.own_data.logs import named, read, text, upload
from tests.support import train

SIZE = 400
random = np.random.default_rng(0)
S, R, O = (random.integers(0, count, SIZE) for count in (40, 4, 40))  # noqa: E741
DAY = np.sort(random.integers(0, 90, SIZE))
COLUMNS = {
    "s": [f"e{number}" for number in S],
    "r": [f"r{number}" for number in R],
    "o": [f"e{number}" for number in O],
    "film": [f"f{number}" for number in O],
    "S": S,
    "R": R,
    "O": O,
    "date": (np.datetime64("2024-01-01") + DAY).astype(str),
    "later": (np.datetime64("2024-01-03") + DAY).astype(str),
    "export": ["2025-01-01"] * SIZE,
    "unix": 1_704_067_200 + 86_400 * DAY,
    "step": DAY,
    "year": 1930 + random.permutation(DAY),
    "mixed": random.permutation(DAY) * 3,
    "row": range(SIZE),
    "one": [1] * SIZE,
    "amount": random.random(SIZE).round(3),
    "score": random.integers(0, 6, SIZE),
    "against": random.integers(0, 6, SIZE),
    "channel": random.choice(["web", "phone"], SIZE),
    "remark": ["late", "", "", ""] * (SIZE // 4),
    "braces": ["{}"] * SIZE,
    "directed": ["Directed"] * SIZE,
    "message": [f"hello {number}" for number in range(SIZE)],
}


def rows(columns, header=""):
    return [header.split()] * bool(header) + list(map(list, zip(*map(COLUMNS.get, columns.split()), strict=True)))


def facts(columns):
    """Subject, relation, object and time, with - for none."""
    cells = [
        COLUMNS.get(name, [none] * SIZE) for name, none in zip(columns.split(), [0, LINKS_TO, 0, None], strict=True)
    ]
    return {tuple(map(str, row)) for row in zip(*cells, strict=True)}


def found(dataset):
    return {tuple(map(str, fact)) for fact in named(dataset)}


@pytest.mark.parametrize(
    ("columns", "header", "right"),
    [
        ("s o date", "", "s - o date"),
        ("S O unix", "", "S - O date"),
        ("S O unix", "src dst time", "S - O date"),
        ("S O unix", "a b c", "S - O date"),
        ("unix S O", "", "S - O date"),
        ("S O step", "", "S - O step"),
        ("step S O", "", "S - O step"),
        ("S O year", "", "S - O year"),
        ("s o", "", "s - o -"),
        ("S O", "source target", "S - O -"),
        ("s film unix", "", "s - film date"),
        ("S O one unix", "", "S - O date"),
        ("S O amount unix", "", "S - O date"),
        ("S O amount", "", "S - O -"),
        ("S O R unix", "", "S R O date"),
        ("s film R unix", "", "s R film date"),
        ("S O score unix", "source target weight time", "S - O date"),
        ("s o message date", "from to subject date", "s - o date"),
        ("s o remark date", "source target remarks date", "s - o date"),
        ("S O r", ":START_ID :END_ID :TYPE", "S r O -"),
        ("s r o year", "head relation tail season", "s r o year"),
        ("s o braces", "", "s - o -"),
        ("s o directed r", "Source Target Type Label", "s r o -"),
        ("s o r", "", "s r o -"),
        ("S O R", "", "S R O -"),
        ("r s o date", "", "s r o date"),
        ("s r film", "", "s r film -"),
        ("S R O step", "", "S R O step"),
        ("S R O mixed one", "", "S R O mixed"),
        ("S O R mixed", "", "S R O mixed"),
        ("step S R O", "", "S R O step"),
        ("row s r o date", "", "s r o date"),
        ("s r o amount", "", "s r o -"),
        ("s r o score", "Buyer Deal Seller Items", "s r o -"),
        ("s r o unix", "subject relation object created", "s r o date"),
        ("date s o score against r", "date home away home_score away_score cup", "s r o date"),
        ("date s score o against", "played home goals away conceded", "s - o date"),
        ("export s r o date", "exported A B C signed", "s r o date"),
        ("export o r s date", "case:deadline case:id concept:name org:resource time:timestamp", "s r o date"),
    ],
)
def test_values_settle_the_columns(columns, header, right):
    assert found(read(rows(columns, header))) == facts(right)


@pytest.mark.parametrize(
    ("columns", "header", "likeliest"),
    [
        ("s r o channel year", "", "s r o year"),
        ("s film r", "", "s r film -"),
        ("S O mixed", "", "S - O mixed"),
        ("s o r channel date", "source target kind via date", "s r o date"),
        ("s r o date later", "subject relation object ordered shipped", "s r o date"),
        ("s r o export date", "subject relation object date signed", "s r o date"),
        ("channel s o date", "source buyer seller date", "s - o date"),
        ("s o message date", "source target label date", "s - o date"),
        ("s o r", "head relation tail", "s r o -"),
        ("s film", "", "s - film -"),
    ],
)
def test_where_they_do_not_the_likeliest_columns_are_shown_and_work(columns, header, likeliest):
    with pytest.raises(UnsettledError) as question:
        read(rows(columns, header))
    remedy = re.search(r"--columns (\S+)", str(question.value))[1]
    assert found(read(rows(columns, header), columns=remedy)) == facts(likeliest)


@pytest.mark.parametrize("columns", ["relation=none", "1,none,3,4", "subject=1,object=3,relation=None"])
def test_the_relation_can_be_left_out(columns):
    assert found(read(rows("s r o date"), columns=columns)) == facts("s - o date")


@pytest.mark.parametrize(
    "top", ["# A graph, directed\n# Nodes: 40 Edges: 400\n# FromNodeId\tToNodeId\tTime\n", "% asym\n% 4 4 4\n"]
)
@pytest.mark.parametrize("separator", " \t")
def test_an_edge_list_may_begin_with_comments(top, separator):
    assert found(read(top + text(rows("S O unix"), delimiter=separator))) == facts("S - O date")


@pytest.mark.parametrize("time", ["15 janv. 2024", "1600008916,25"])
@pytest.mark.parametrize(("columns", "header"), [("s o", ""), ("S O R", ""), ("s r o", ""), ("s r o", "A B C")])
def test_a_time_that_cannot_be_read_is_not_passed_over(columns, header, time):
    table = [[*row, "D" if header and not number else time] for number, row in enumerate(rows(columns, header))]
    with pytest.raises(ChronopathError, match=f"row .: .*'{time}'"):
        read(table)


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,From,To\n2024-01-01,09:00,A,B\n2024-01-01,10:00,B,A\n",
        "A B 2024-01-01 09:00\nB A 2024-01-01 10:00\n",
        "src dst time\nA B 2024-01-01 09:00\nB A 2024-01-01 10:00\n",
    ],
)
def test_a_time_of_day_joins_its_date(content):
    dataset = read(content, step="hour")
    assert [fact[3] for fact in named(dataset)] == ["2024-01-01T09:00", "2024-01-01T10:00"]


@pytest.mark.parametrize("first", ["", "src dst w time"])
@pytest.mark.parametrize("later", ["", "src dst w time", "a b c d"])
def test_a_later_file_too_short_to_judge_follows_the_first(first, later):
    dataset = read(rows("S O R unix", first), columns="relation=none")
    addition = read_addition(dataset, upload([later.split(), [7, 99, 2, 1_711_929_600]]))
    ids = dataset.entities.ids
    assert addition.facts.tolist() == [[ids["7"], 0, len(ids), dataset.clock.parse("2024-04-01")]]


def test_a_later_file_needs_a_relation_if_the_first_had_one():
    with pytest.raises(ChronopathError, match="no column for the relation"):
        read_addition(read(rows("s r o date")), upload(rows("s o date")))


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        ("src dst time\n9 ? 1711929600\n", ("9", None, "2024-04-01")),
        ("9 ? 1711929600\n", ("9", None, "2024-04-01")),
        ("9 7 1711929600\n", ("9", "7", "2024-04-01")),
        (",7,2024-04-01\n", (None, "7", "2024-04-01")),
        ("9,2024-04-01\n", ("9", None, "2024-04-01")),
        ("9,links to,,2024-04-01\n", ("9", None, "2024-04-01")),
        ("src,friend,on\n9,7,2024-04-01\n", ("9", "7", "2024-04-01")),
        ("subject\n9\n", ("9", None, "2024-03-31")),
        ("9\n", ("9", None, "2024-03-31")),
    ],
)
def test_queries_to_an_edge_list_need_no_relation(content, asked):
    (question,) = read_queries(read(rows("S O unix", "src dst time")), upload(content))
    assert (question.subject, question.object, question.time, question.relation) == (*asked, LINKS_TO)


def test_a_bad_date_fails_its_own_row():
    dates = ["02/04/2024", "soon", "", "25/04/2024", "-1e300"]
    questions = read_queries(read(rows("s r o date")), upload([["e1", "r0", "?", date] for date in dates]), Options())
    assert [question.time for question in questions] == ["2024-04-02", None, None, "2024-04-25", None]
    assert "'soon'" in questions[1].problem and "missing" in questions[2].problem


def test_college_msg_reads_alike_with_and_without_its_header(benchmark_data):
    published = benchmark_data("college-msg")
    header, body = (benchmark_folder() / "college-msg" / "CollegeMsg.txt").read_text().split("\n", 1)
    for content in (body, f"{header}\n{body}"):
        assert named(read(content, step="day")) == named(published)


def test_a_row_with_both_ends_gets_that_facts_rank(tmp_path):
    predictor = Predictor(train(read(rows("S O unix")), "recurrency", tmp_path / "run"))
    ranking = forecast_table(predictor, upload("src,dst\n9,?\n"), top=5)
    last = ranking.iloc[-1]
    table = forecast_table(
        predictor, upload(f"src,dst,time\n9,{last.answer},{last.time}\n9,,soon\n9,nobody,{last.time}\n")
    )
    assert table.iloc[0][["object", "rank", "probability"]].tolist() == [last.answer, last["rank"], last.probability]
    assert table.row.tolist() == [2, 3, 4] and "'soon'" in table.note[1] and "no entity 'nobody'" in table.note[2]

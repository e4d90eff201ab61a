"""Folders, graph formats, intervals and typed cells, as researchers and spreadsheets have them."""

import io
import json
import socket

import networkx as nx
import openpyxl
import pandas as pd
import pytest

from core.data.importing.importer import import_data
from core.data.splits import TEST
from core.errors import ChronopathError
from core.graph.names import LINKS_TO, Names
from tests.own_data.logs import HEADER, named, read, text, upload

TREES, VERBS = ["ash", "birch", "cedar", "elm"], ["feeds", "shades"]
IDS = [[0, 0, 1], [1, 0, 2], [2, 1, 0], [3, 1, 1], [3, 0, 0], [0, 1, 3], [2, 0, 3], [1, 1, 0]]
GROVE = [[TREES[s], VERBS[r], TREES[o]] for s, r, o in IDS]
UNDATED = sorted([*fact, None] for fact in GROVE)


def split(rows, pattern="*.txt"):
    return {
        pattern.replace("*", part): each
        for part, each in (("train", rows[:6]), ("valid", rows[6:7]), ("test", rows[7:]))
    }


def tables(entities, relations, order=1):
    return {
        file: [[name, number][::order] for number, name in enumerate(names)]
        for file, names in ((entities, TREES), (relations, VERBS))
    }


TO_ID = tables("entity2id.txt", "relation2id.txt")
AS_JSON = {name.replace("txt", "json"): json.dumps(dict(rows), indent=4) for name, rows in TO_ID.items()}
FOLDERS = {
    "relation last": (split([[s, o, r] for s, r, o in GROVE]), {}),
    "relation last, in ids": (split([[s, o, r] for s, r, o in IDS]) | TO_ID, {}),
    "Neural-LP": (split(GROVE) | {"facts.txt": GROVE[:4], "train.txt": GROVE[4:6]}, {"all.txt": GROVE}),
    "MINERVA": (
        split(GROVE) | {"graph.txt": GROVE[:6] + [[o, f"_{r}", s] for s, r, o in GROVE[:6]], "train.txt": GROVE[:1]},
        {"vocab/": None},
    ),
    "prefixed": (split(GROVE, "grove_*.txt"), {"grove_test_neg.txt": GROVE, "notes.pdf": "%PDF"}),
    "suffixed": (split(GROVE, "*_2024.tsv"), {"extra.tsv": GROVE}),
    "two name tables": (split(IDS) | TO_ID, AS_JSON),
    "JSON name tables": (split(IDS) | AS_JSON, {}),
    "dict": (split(IDS) | tables("entities.dict", "relations.dict", -1), TO_ID),
    "LibKGE": (split(IDS, "*.del") | tables("entity_ids.del", "relation_ids.del", -1), {"train_sample.del": IDS[:2]}),
    "names beside ids": (split(GROVE), split(IDS, "*2id.txt") | TO_ID),
}


@pytest.mark.parametrize("kind", FOLDERS)
def test_every_file_of_a_folder_is_read_or_named(kind, tmp_path):
    used, unused = FOLDERS[kind]
    for name, rows in (used | unused).items():
        if rows is None:
            (tmp_path / name).mkdir()
        else:
            (tmp_path / name).write_text(rows if isinstance(rows, str) else text(rows, delimiter="\t"))
    dataset = import_data(tmp_path)
    assert sorted(dataset.relations) == VERBS
    assert named(dataset) == UNDATED and named(dataset, dataset.part(0, TEST)) == [[*GROVE[7], None]]
    notes = [note for note in dataset.origin["notes"] if "not used" in note]
    assert notes == [f"Files that were not used: {', '.join(sorted(unused))}."] * bool(unused)


def test_a_word_in_a_name_makes_no_split():
    assert named(import_data([upload(GROVE[:4], "train_delays.csv"), upload(GROVE[4:], "bus_delays.csv")])) == UNDATED


def grove_graph():
    return nx.MultiDiGraph([(s, o, {"label": r}) for s, r, o in GROVE])


def graphml():
    return "\n".join(nx.generate_graphml(nx.convert_node_labels_to_integers(grove_graph(), label_attribute="name")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.nt", "".join(" ".join(f"<http://example.org/{word}>" for word in fact) + " .\n" for fact in GROVE)),
        (
            "g.ttl",
            '@prefix : <http://example.org/#> .\n:ash :is "tall" .\n'
            + "".join(":{} :{} :{} .\n".format(*fact) for fact in GROVE),
        ),
        ("g.graphml", graphml().replace("<graphml", '<!DOCTYPE graphml SYSTEM "http://example.org/g.dtd"><graphml')),
    ],
)
def test_graph_formats_are_read_offline(name, content, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setattr(socket, "getaddrinfo", None)
    dataset = read(content, name)
    assert named(dataset) == UNDATED
    assert any("literal" in note for note in dataset.origin["notes"]) == (name == "g.ttl")


def test_resources_that_end_alike_stay_apart():
    dataset = read(
        "<http://a.org/x> <http://a.org/is> <http://b.org/x> .\n_:n <http://a.org/is> <http://a.org/x> .\n", "g.nt"
    )
    assert set(dataset.entities) == {"http://a.org/x", "http://b.org/x", "_:3"}


def test_a_networkx_graph_is_read():
    assert named(import_data(grove_graph())) == UNDATED
    assert named(import_data(nx.MultiDiGraph([(s, o, r, {}) for s, r, o in GROVE]))) == UNDATED
    dated = nx.DiGraph([(2**62 + 1, 2, {"time": "2024-01-01", "weight": 3}), (2, 3, {"time": "2024-01-02"})])
    assert named(import_data(dated)) == [
        ["2", LINKS_TO, "3", "2024-01-02"],
        [str(2**62 + 1), LINKS_TO, "2", "2024-01-01"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.xes", "<log/>", "XES process log, an unsupported format"),
        ("graph.gexf", "<gexf/>", "GEXF graph, an unsupported"),
        ("g.json", '{"directed": true, "nodes": [], "links": []}', "node-link JSON, an unsupported"),
        ("log.txt", "<?xml version='1.0'?>\n<a b c/>", "XML or HTML, an unsupported"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "ash">]>' + graphml(), "never expanded"),
        ("g.graphml", graphml()[:-20], "damaged"),
        ("g.ttl", ":a :b", "damaged"),
        ("log.csv", "A,r,B,2001,1999\nA,r,C,1990,1995\n", "row 1: the end '1999' is before the start"),
        ("log.csv", text([HEADER, ["#SPILL!", "r", "B", 1]]), "row 2: the subject is '#SPILL!', a spreadsheet's error"),
        ("log.csv", text([HEADER, ["1.23457E+18", "r", "B", 1]]), "row 2: the subject '1.23457E.18' .* rounded"),
        ("log.jsonl", '{"subject": ["A"], "relation": "r", "object": "B"}', "row 1: the subject is a list"),
    ],
)
def test_what_is_not_read_is_named(name, content, message):
    with pytest.raises(ChronopathError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("header", "spans", "times"),
    [
        ([], [(1990, 1992), (1991, 1991)], [[1990, 1991, 1992], [1991]]),
        ([], [("1990-##-##", "####-##-##"), ("1991-03-04", "1992-##-##")], [[1990, 1991, 1992], [1991, 1992]]),
        ([], [("####-##-##", "1990-##-##"), ("1991-##-##", "1991-05-##")], [[1990], [1991]]),
        ([], [(3, 5), (4, 4)], [[3, 4, 5], [4]]),
        (["from", "to"], [(1990, 1991), (1991, 1991)], [[1990, 1991], [1991]]),
        (["since", "until"], [(1990, ""), (1991, 1991)], [[1990, 1991], [1991]]),
        (
            ["start", "end"],
            [("2024-01-30", "2024-01-31"), ("2024-01-31", "present")],
            [["2024-01-30", "2024-01-31"], ["2024-01-31"]],
        ),
        (
            ["start", "end"],
            [("2001-05-01", "2020-02-03"), ("2019-01-01", "2020-01-01")],
            [list(range(2001, 2021)), [2019, 2020]],
        ),
    ],
)
def test_an_interval_is_a_fact_at_every_step(header, spans, times):
    dataset = read(
        [HEADER[:3] + header] * bool(header) + [[*fact, *span] for fact, span in zip(GROVE, spans, strict=False)]
    )
    assert named(dataset) == [[*fact, time] for fact, each in zip(GROVE, times, strict=False) for time in each]


def test_a_call_is_one_event_at_its_start():
    dataset = read(
        "from,to,start_time,end_time\nA,B,2024-01-01 09:00,2024-01-01 11:00\nB,A,2024-01-01 12:00,2024-01-01 14:00\n"
    )
    assert len(dataset.facts) == 2 and dataset.origin["unused_columns"] == ["end_time"]


LONG = [1_234_567_890_123_456_780 + number for number in range(9)]


def test_long_ids_survive_a_null_and_a_nested_column():
    ids = pd.array([*LONG, None], dtype="Int64")
    frame = pd.DataFrame({"tags": [["a"]] * 9 + [None], "source": ids, "target": ids[[*range(1, 9), 0, 9]]})
    frame["time"] = [*range(9), None]
    for source in (
        frame,
        upload(frame.to_parquet(), "log.parquet"),
        upload(frame[:9].to_json(orient="records"), "log.json"),
    ):
        assert sorted(import_data(source).entities) == list(map(str, LONG))
    with pytest.raises(ChronopathError, match=r"row 1: the subject .* has been rounded"):
        import_data(frame.astype({"source": float}))


def test_an_id_is_the_same_as_a_whole_float():
    assert set(read("source,target,time\n1,2.0,5\n2,1.0,6\n").entities) == {"1", "2"}
    assert [Names(["7", "9"]).find(name, "entity") for name in (9, 9.0, "9.0")] == [1, 1, 1]


def workbook(rows, change):
    book = openpyxl.Workbook()
    for row in [[], *([None, *row] for row in [HEADER, *rows])]:
        book.active.append(row)
    change(book.active)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_a_merged_cell_belongs_to_each_of_its_rows():
    content = workbook([["A", "r", "B", 1], [None, "r", "C", 2]], lambda sheet: sheet.merge_cells("B3:B4"))
    assert named(read(content, "log.xlsx", columns="2,3,4,5")) == [["A", "r", "B", 1], ["A", "r", "C", 2]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["A", "r", "B", -1e300], "row 4: a date is far out of range"),
        (["A", "r", "#REF!", 45_001], "row 4: the object is '#REF!', a spreadsheet's error"),
        ([LONG[0], "r", "B", 45_001], "row 4: the subject .* has been rounded"),
    ],
)
def test_a_workbooks_bad_cell_is_named(row, message):
    content = workbook(
        [["A", "r", "B", "2023-01-01"], row], lambda sheet: setattr(sheet["E4"], "number_format", "yyyy-mm-dd")
    )
    with pytest.raises(ChronopathError, match=message):
        read(content, "log.xlsx")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8", "UTF8"])
def test_a_byte_order_mark_is_no_part_of_a_name(encoding):
    assert named(read(text(GROVE).encode("utf-8-sig"), encoding=encoding)) == UNDATED


def test_a_tilde_may_begin_a_files_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~x.csv").write_text(text(GROVE))
    assert named(import_data("~x.csv")) == UNDATED

import gzip
import io
import json
import unicodedata
import zipfile
from datetime import date
from functools import cache

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.importing import limits
from core.data.importing.importer import import_data
from core.data.importing.options import Options
from core.errors import ChronopathError
from tests.own_data.logs import HEADER, ROWS, log, named, read, text, upload

CLEAN = text([HEADER, *ROWS])
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def workbook(**sheets):
    out = io.BytesIO()
    with pd.ExcelWriter(out) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, index=False, header=False)
    return out.getvalue()


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def json_lines(rows):
    return "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows)


TEXTS = {
    "no header": text(ROWS),
    "semicolons": text([HEADER, *ROWS], delimiter=";"),
    "bars": text([HEADER, *ROWS], delimiter="|"),
    "tabs without quoting": "\n".join("\t".join(row) for row in ROWS),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace("Zoë ", "Zoë\xa0"),
    "other header": text([[" Source Name", "EVENT_TYPE ", "Target", "Event Date"], *ROWS]),
    "unknown header": text([["Buyer", "Deal", "Seller", "Signed"], *ROWS]),
    "unknown header, date first": text([["id", "Signed", "A", "B", "C"], *([1, r[3], *r[:3]] for r in ROWS)]),
    "no header, date first": text([[row[3], *row[:3]] for row in ROWS]),
    "columns reversed": text([row[::-1] for row in [HEADER, *ROWS]]),
    "title rows": "Report, Q1, draft\n\nExported by,Ann\n" + CLEAN,
    "title and no header": "Report, Q1, draft\n\n" + text(ROWS),
    "sep line": "sep=;\n" + text([HEADER, *ROWS], delimiter=";"),
    "empty rows": CLEAN.replace("\nNA", "\n\n , ,,\nNA") + ",,,\n\n",
    "extra columns": text([["", *row, "note", ""] for row in [HEADER, *ROWS]]),
    "padding": text([HEADER, *([f" {cell} " for cell in row] for row in ROWS)]),
}
DATED = [[*row[:3], date.fromisoformat(row[3])] for row in ROWS]
FILES = {
    "log.XLSX": lambda: workbook(notes=[["Read me"]], data=[["Title", "", "", ""], [""] * 4, HEADER, *DATED]),
    "workbook.csv": lambda: workbook(data=[HEADER, *ROWS]),
    "log.parquet": lambda: FRAME.assign(date=pd.to_datetime(FRAME.date)).to_parquet(),
    "indexed.parquet": lambda: pd.DataFrame(DATED, columns=HEADER).set_index("date").to_parquet(),
    "log.jsonl": lambda: json_lines(ROWS) + "\n\n",
    "arrays.jsonl": lambda: "\n".join(map(json.dumps, ROWS)),
    "log.json": lambda: FRAME.to_json(orient="records", indent=2),
    "log.csv.gz": lambda: gzip.compress(CLEAN.encode()),
    "log.zip": lambda: zipped(**{"a/log.csv": CLEAN, "__MACOSX/._log.csv": "junk", "README.txt": "Hello"}),
}


@cache
def sample(name):
    return upload(FILES[name]() if name in FILES else CLEAN).content


@pytest.mark.parametrize("variant", TEXTS)
def test_text_as_people_save_it_reads_like_a_clean_file(variant):
    dataset = read(TEXTS[variant])
    assert named(dataset) == sorted(ROWS)
    assert dataset.fingerprint() == read(CLEAN).fingerprint()


@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_alike(name):
    assert read(sample(name), name).fingerprint() == read(CLEAN).fingerprint()


def test_data_frames_read_alike():
    typed = FRAME.astype({"relation": "category"}).assign(date=pd.to_datetime(FRAME.date).dt.tz_localize("Asia/Tokyo"))
    for frame in (FRAME, typed, typed.set_index("date"), pd.DataFrame(ROWS)):
        assert named(import_data(frame)) == sorted(ROWS)


_letters = st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x17F) | st.sampled_from(' ,;|"中😀')
_names = st.sampled_from(["NA", "null", "007", "1e3", "True", "=1+1"]) | st.text(_letters, min_size=1, max_size=9)
_names = _names.map(str.strip).filter(bool)
_rows = st.lists(st.tuples(_names, _names, _names, st.dates(date(1900, 1, 1), date(2100, 1, 1)).map(str)), min_size=1)


@given(_rows, st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from([0, 1]), st.randoms())
def test_any_names_survive_any_dialect_and_any_row_order(rows, separator, end, quoting, random):
    expected = sorted(map(list, set(rows)))
    dataset = read(text([HEADER, *rows], delimiter=separator, lineterminator=end, quoting=quoting))
    assert named(dataset) == expected
    assert dataset.origin["duplicates"] == len(rows) - len(expected)
    random.shuffle(rows)
    assert read(json_lines(rows), "log.jsonl").fingerprint() == dataset.fingerprint()
    assert read(pd.DataFrame(rows, columns=HEADER).to_parquet(), "log.parquet").fingerprint() == dataset.fingerprint()


@pytest.mark.parametrize("name", ["log.csv", *FILES])
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name, data):
    content = sample(name)
    place = int(data.draw(st.floats(0, 1)) * len(content))
    rest = content[place + data.draw(st.integers(0, 8)) :] if data.draw(st.booleans()) else b""
    try:
        assert len(read(content[:place] + data.draw(st.binary(max_size=4)) + rest, name).facts) <= len(ROWS) + 1
    except ChronopathError as error:
        assert len(str(error)) > 20


@given(st.integers(0, 11), st.integers(0, 3), st.integers(0, 2), st.booleans())
def test_a_missing_cell_is_named_by_its_row(row, column, blank_lines, header):
    rows = log(range(4), each=3)
    rows[row][column] = ""
    role = ["subject", "relation", "object", "time"][column]
    with pytest.raises(ChronopathError, match=f"row {row + 1 + blank_lines + header}: the {role} is missing. Fill"):
        read("\n" * blank_lines + text([HEADER] * header + rows))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "log.csv", "is empty"),
        (text([HEADER]), "log.csv", "no rows under its header"),
        ("Ann\nBob\n", "log.csv", "holds no table"),
        (text([row[1:] for row in [HEADER, *ROWS]]), "log.csv", "no column for the subject.*--columns"),
        (CLEAN + "Acme, Inc.,pays,NA,2024-04-01\n", "log.csv", "row 8: it has more cells.*double quotes"),
        (CLEAN + '"Ann,pays,NA,2024-04-01\nA,b,C,2024-04-02\n', "log.csv", "row 8: a quotation mark"),
        (CLEAN + "Total,6\n", "log.csv", "row 8: the object is missing"),
        ("A,r,B,soon\n" + text([["A", "r", "C", "2024-01-01"]] * 3), "log.csv", "row 1: cannot read the date 'soon'"),
        ("subject,relation,object,year,month,day\nA,r,B,2024,1,2\n", "log.csv", "several columns"),
        (json_lines(ROWS) + "\n{oops", "log.jsonl", "row 7: this is not JSON"),
        (json_lines(ROWS) + '\n{"subject": "\\ud800", "relation": "r"}', "log.jsonl", "half a character"),
        (b"PAR1 nonsense", "log.parquet", "damaged"),
        (CLEAN, "log.xlsx", "damaged"),
        (bytes(range(256)) * 9, "log.csv", "not text|no table"),
    ],
)
def test_what_cannot_be_read_says_where_and_why(content, name, message):
    with pytest.raises(ChronopathError, match=message):
        read(content, name)


def test_skipped_rows_duplicates_and_look_alikes_are_reported():
    origin = read("Our log\n" + CLEAN + text([ROWS[0], ["na", "calls", "two\nlines", "2024-04-01"]])).origin
    assert (origin["rows"], origin["duplicates"]) == (8, 1)
    notes = "\n".join(origin["notes"])
    for expected in ("row 1 is above the table", "(the first is log.csv, row 9)", "'NA' and 'na'", "several lines"):
        assert expected in notes


@pytest.mark.parametrize(
    "columns", ["object=X,relation=2,subject=z", "Z,Y,X,W", "object,relation,subject,time", {"subject": 3, "object": 1}]
)
def test_columns_can_be_set(columns):
    rows = [["X", "Y", "Z", "W"], *([o, r, s, t] for s, r, o, t in ROWS)]
    assert named(read(rows, columns=columns)) == sorted(ROWS)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("subject=Who", "no column 'Who'. It has 'subject'"),
        ("colour=1", "no role"),
        ("subject=1,object=1", "two roles"),
    ],
)
def test_wrong_columns_are_refused(columns, message):
    with pytest.raises(ChronopathError, match=message):
        read(CLEAN, columns=columns)


def test_a_mistyped_year_is_pointed_out():
    (note,) = read([*ROWS, ["A", "pays", "B", "2204-03-26"]]).origin["notes"]
    assert "row 7: the time 2204-03-26 is far from the others" in note


def test_a_file_with_no_time_is_a_static_graph():
    weighted = read([[*HEADER[:3], "weight"], *([*row[:3], 2] for row in ROWS)])
    for dataset in (weighted, read([row[:3] for row in ROWS]), read(CLEAN, columns="time=none")):
        assert (dataset.clock, dataset.snapshots, dataset.protocol, dataset.window) == (None, 1, "completion", 1)
        assert named(dataset) == sorted([*row[:3], None] for row in ROWS)
    assert "without dates" in weighted.origin["notes"][0]


def test_a_group_column_labels_subjects():
    rows = [[s, "r", "C", day, team] for s, day, team in [("A", 1, "x"), ("A", 2, "y"), ("A", 3, "y"), ("B", 3, "y")]]
    dataset = read([[*HEADER, "Group"], *rows])
    assert dict(zip(dataset.entities, dataset.group_labels, strict=True)) == {"A": "y", "B": "y", "C": ""}


def test_between_two_tables_in_a_workbook_the_user_chooses():
    content = workbook(Jan=[HEADER, *ROWS[:2]], Feb=[HEADER, *ROWS[2:4]])
    with pytest.raises(ChronopathError, match=r"Jan, Feb\. Choose one with --sheet"):
        read(content, "log.xlsx")
    assert named(read(content, "log.xlsx", sheet="Feb")) == sorted(ROWS[2:4])


def test_an_encoding_can_be_named():
    rows = [["Łódź", "zna", "Żory", "2024-01-01"]]
    assert named(read(text(rows).encode("cp1250"), encoding="cp1250")) == rows


@pytest.mark.parametrize(
    ("limit", "most", "name"),
    [
        *(("UNPACKED_BYTES", 200, name) for name in ("log.XLSX", "log.parquet", "log.csv.gz", "log.zip")),
        *(("ROWS", 5, name) for name in ("log.csv", "log.parquet", "log.jsonl")),
        *((limit, 2, "log.csv") for limit in ("FILE_BYTES", "ENTITIES", "RELATIONS", "NAME_LENGTH")),
    ],
)
def test_each_limit_is_enforced(limit, most, name, monkeypatch):
    monkeypatch.setattr(getattr(limits, limit), "most", most)
    with pytest.raises(ChronopathError, match=f"over the limit of {most} {getattr(limits, limit).unit}"):
        read(sample(name), name)


def test_a_huge_file_or_name_is_refused_unread(tmp_path, monkeypatch):
    with pytest.raises(ChronopathError, match=r"row 8 is over the limit of 1,000 characters"):
        read(CLEAN + "x" * 200_000 + ",r,B,2024-04-01\n")
    (path := tmp_path / "log.csv").write_text(CLEAN, encoding="utf-8")
    monkeypatch.setattr(limits.FILE_BYTES, "most", 100)
    monkeypatch.setattr(type(path), "read_bytes", None)
    with pytest.raises(ChronopathError, match="over the limit"):
        import_data(path, Options())
    assert limits.ROWS.most >= 10_000_000

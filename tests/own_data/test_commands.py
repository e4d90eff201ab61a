"""The command line on a user's files. Most commands run in this process, which saves loading torch for each."""

import json
import sys

import pandas as pd
import pytest

from core.cli import run_command
from core.storage import benchmark_folder
from tests.own_data.logs import HEADER, log, text
from tests.reliability.runs import QUICK
from tests.support import command


@pytest.fixture
def chronopath(tmp_path, monkeypatch, capsys):
    """Returns the JSON document, or the text, or the message of a failure."""

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["chronopath", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            run_command()
        printed = capsys.readouterr().out
        return end.value.code or (json.loads(printed) if "--json" in words else printed)

    monkeypatch.chdir(tmp_path)
    for name, days in (("old", range(40)), ("new", range(40, 50))):
        (tmp_path / f"{name}.csv").write_text(text([HEADER, *log(days)]))
    return call


def test_from_a_file_to_forecasts_and_back_to_nothing(chronopath, tmp_path):
    assert chronopath("import", "old.csv", "--name", "deals", "--snapshots", "2", "--json")["facts"] == 320
    assert "deals" in [each["name"] for each in chronopath("datasets", "--json")]
    (tmp_path / "old.csv").unlink()
    run = chronopath("train", "deals", "--model", "recurrency", "--json")["run"]
    assert chronopath("delete", "deals", "--data") == ""

    updated = chronopath("update", run, "new.csv", "--json")
    assert (updated["update"]["facts"], updated["update"]["before"]["queries"]) == (80, 160)
    assert updated["matrix"][2][:2] == [None, None] and updated["matrix"][1][2] > 0
    assert chronopath("update", run, "new.csv", "--json")["update"]["facts"] == 0
    assert None not in chronopath("fill", run, "--json")["matrix"][2]
    assert chronopath("resume", run, "--device", "cpu", "--json")["mrr"] == updated["mrr"]

    single = chronopath("predict", run, "--subject", "e1", "--relation", "r0", "--json")
    (tmp_path / "queries.csv").write_text("subject,relation\ne1,r0\nnobody,r0\n")
    rows = chronopath("predict", run, "--queries", "queries.csv", "--out", "answers.csv", "--json")["answers"]
    assert single["time"] == rows[0]["time"] == "2024-02-20" and rows[3]["answer"] is None
    expected = [answer["entity"] for answer in single["answers"][:3]]
    assert [row["answer"] for row in rows[:3]] == pd.read_csv("answers.csv").answer[:3].tolist() == expected
    assert "exists already" in chronopath("predict", run, "--queries", "queries.csv", "--out", "answers.csv")

    assert "not training" in chronopath("stop", run)
    assert chronopath("rename", run, "mine") == chronopath("delete", "mine") == ""
    assert chronopath("runs", "--json") == []


def test_fifty_rows_of_a_real_log_train(chronopath, tmp_path, benchmark_data):
    benchmark_data("icews14")
    source = benchmark_folder() / "icews14" / "icews_2014_test.txt"
    if not source.exists():
        pytest.skip("the named ICEWS14 log is no part of the download")
    assert chronopath("stats", source, "--json")["facts"] == 8963
    (tmp_path / "few.txt").write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:50]))
    quick = [word for key, value in QUICK["pathsum"].items() for word in ("--set", f"{key}={value}")]
    figures = chronopath("train", "few.txt", *quick, "--json")
    assert (figures["model"], figures["protocol"], figures["queries"]) == ("pathsum", "forecast", 10)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("stats nowhere.csv", "no data set, file or folder 'nowhere.csv'"),
        ("stats old.csv --columns subject=Who", "no column 'Who'"),
        ("stats old.csv --dates backwards", "--dates takes"),
        ("stats old.csv --dates %Q", "pattern"),
        ("stats old.csv --step fortnight", "--step takes"),
        ("stats old.csv --snapshots often", "--snapshots takes"),
        ("stats old.csv --encoding runes", "not text in runes"),
        ("stats demo --step month", "do not apply"),
        ("train old.csv --model oracle", "no model 'oracle'"),
        ("train old.csv --set window", "KEY=VALUE"),
        ("train old.csv --set window=-1", "window=-1"),
        ("train old.csv --device abacus", "no device 'abacus'"),
        ("train old.csv --step year", "too little"),
        ("train old.csv --out .", "already holds something"),
        ("train old.csv --out new.csv/run", "new.csv"),
        ("resume nothing", "no run 'nothing'"),
        ("update nothing new.csv", "no run 'nothing'"),
        ("predict nothing", "either one query"),
        ("delete .", "no run '.'"),
    ],
)
def test_a_mistake_gets_one_message_and_makes_no_run(chronopath, words, message):
    said = chronopath(*words.split())
    assert said.startswith("Error: ") and message in said
    assert chronopath("runs", "--json") == []


def test_a_mistake_ends_the_process_without_a_traceback(tmp_path):
    (path := tmp_path / "log.csv").write_text("A,r,B,01/02/2024\n")
    done = command("stats", path, "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith("Error: log.csv, row 1: '01/02/2024' is ambiguous")

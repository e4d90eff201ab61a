import json

import pandas as pd

from core.tasks.rules import listed_rules
from tests.support import command, command_json, results


def test_a_runs_tables_and_no_overwriting(trained, tmp_path):
    run = trained("baseline")
    files = command_json("export", run.folder, "--out", tmp_path / "tables")["files"]
    assert str(tmp_path / "tables" / "by-novelty.csv") in files
    assert pd.read_csv(tmp_path / "tables" / "scores.csv")["mrr"][0] == results(run)["mrr"]
    assert pd.read_csv(tmp_path / "tables" / "rules.csv")["support"][0] == listed_rules(run)[0].support
    again = command("export", run.folder, "--out", tmp_path / "tables")
    assert again.returncode and "already exists" in again.stderr


def test_an_explanation(trained, tmp_path):
    query = ["--subject", "</script> 3", "--relation", "$a$", "--time", 29, "--explain", "<b>x</b> 0"]
    command_json("export", trained("awkward").folder, *query, "--format", "json", "--out", tmp_path)
    assert "<b>x</b> 0" in [row["answer"] for row in json.loads((tmp_path / "answers.json").read_bytes())]
    page = (tmp_path / "explanation.html").read_text(encoding="utf-8")
    assert "</script> 3" not in page and "<b>x</b>" not in page

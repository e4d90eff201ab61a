import ast
import re

import pytest

from core.storage import ROOT
from pages.shared.wording import in_app_words
from tests.pages.test_screens import problems, visit

COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]|`[a-z]+\b[^`]*`|\b[Tt]he command\b")
WHERE = " That is set under “How to read it”, beside the box for the file."


def sentences_of_the_core():
    """Every text of several words that can reach the app, with a value in each of its blanks."""
    for file in (ROOT / "core").rglob("*.py"):
        if {"cli", "sweep"} & set(file.relative_to(ROOT).parts):
            continue
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        pieces = {piece for node in nodes if isinstance(node, ast.JoinedStr) for piece in node.values}
        for node in set(nodes) - docstrings - pieces:
            if isinstance(node, ast.JoinedStr | ast.Constant):
                text = "".join(
                    str(piece.value) if isinstance(piece, ast.Constant) else "time=7"
                    for piece in getattr(node, "values", [node])
                )
                if " " in text:
                    yield text


def test_no_message_of_the_core_names_a_flag_or_a_command_in_the_app():
    naming = list(filter(COMMAND_LINE.search, sentences_of_the_core()))
    assert len(naming) > 20
    assert list(filter(COMMAND_LINE.search, map(in_app_words, naming))) == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "The run's facts have one. Name it with --columns time=NAME.",
            "The run's facts have one. Name it with “Time column”." + WHERE,
        ),
        ("Use --dates day-first or --dates %d.%m.%Y.", "Use “Dates: day-first” or “Dates: %d.%m.%Y”." + WHERE),
        (
            "It is --columns subject=Paid by,object=Paid to (give that).",
            "It is “Subject column: Paid by”, “Object column: Paid to” (give that)." + WHERE,
        ),
        ("--step takes day, not '--step `runs`'.", "“Step” takes day, not '--step `runs`'." + WHERE),
        ("It was stopped. The command `resume` continues it.", "It was stopped. “Resume” continues it."),
        ("""There is no entity "Ada's --dates x".""", """There is no entity "Ada's --dates x"."""),
        ("a--step.csv and --stepwise stay.", "a--step.csv and --stepwise stay."),
    ],
)
def test_flags_become_boxes_and_quoted_text_stays(message, shown):
    assert in_app_words(message) == shown


def test_a_refused_file_points_at_a_box(tmp_path):
    rows = [f"a{day % 3},pays,a{day % 4},{day:02}/01/2024" for day in range(1, 12)]
    (tmp_path / "vague.csv").write_text("\n".join(["subject,relation,object,time", *rows]))
    box = visit("data", **{"import": "file"}).text_input(key="import path")
    assert "“Dates: day-first” or “Dates: month-first”" in problems(box.set_value(str(tmp_path / "vague.csv")).run())

"""Every download button gives a file, and CSV and JSON hold the same table."""

import json

import pandas as pd
import pytest


def saved(tab, button):
    with tab.page.expect_download() as download:
        button.press("Enter")  # a table that is still being drawn would move it from under the pointer
    return download.value


@pytest.mark.parametrize(
    ("screen", "run"),
    [
        ("data", ""),
        ("train", "walker"),
        ("explain", "walker"),
        ("paths", "static"),
        ("rules", "walker"),
        ("compare", ""),
    ],
)
def test_every_table_downloads(tab, screen, run):
    page, files = tab.open(screen, run=run, runs=["walker", "baseline"]).page, set()
    for view in page.get_by_role("tab").all_inner_texts():
        for fold in tab.view(view).page.locator("summary").filter(has_text="a table").all():
            fold.click()
            tab.settle()
        for buttons in zip(tab.button("CSV").all(), tab.button("JSON").all(), strict=True):
            as_csv, as_json = (saved(tab, button) for button in buttons)
            table, rows = pd.read_csv(as_csv.path()), pd.DataFrame(json.loads(as_json.path().read_bytes()))
            assert len(table) == len(rows) > 0, as_csv.suggested_filename
            assert list(table) == list(rows)
            figures = rows.select_dtypes("number")
            pd.testing.assert_frame_equal(table[list(figures)], figures, check_dtype=False)
            files.add(as_csv.suggested_filename)
    assert len(files) >= 3

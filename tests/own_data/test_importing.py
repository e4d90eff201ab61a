import numpy as np
import pytest

from core.data.importing.importer import import_data
from core.data.importing.options import Options
from core.data.library import delete_dataset, open_dataset, store_dataset, stored_datasets
from core.data.splits import TEST, TRAIN, VALID
from core.errors import ChronopathError
from core.graph.facts import TIME
from core.storage import benchmark_folder
from tests.own_data.logs import log, named, read, text, upload
from tests.support import train

PARTS = {"train": log(range(20)), "valid": log(range(20, 22)), "test": log(range(22, 30))}


def folder(path, **files):
    path.mkdir(exist_ok=True)
    for name, rows in files.items():
        (path / f"{name}.txt").write_text(text(rows, delimiter="\t"), encoding="utf-8")
    return path


def test_a_folder_keeps_its_split(tmp_path):
    dataset = import_data(folder(tmp_path, **PARTS, stat=[[25, 3]]))
    assert (dataset.protocol, dataset.snapshots, dataset.origin["split"]) == ("forecast", 1, "kept")
    for part, rows in zip((TRAIN, VALID, TEST), PARTS.values(), strict=True):
        assert named(dataset, dataset.part(0, part)) == sorted(rows)
    uploads = [upload(text(rows, delimiter="\t"), f"{name}.txt") for name, rows in PARTS.items()]
    assert import_data(uploads).fingerprint() == dataset.fingerprint()


def test_a_split_that_overlaps_in_time_is_never_run_as_a_forecast(tmp_path):
    rows = log()
    dataset = import_data(folder(tmp_path, train=[*rows[::2], rows[1]], test=rows[1::2]))
    assert dataset.protocol == "completion"
    assert named(dataset, dataset.part(0, TEST)) == sorted(rows[3::2])  # the fact in both stays a training fact
    assert any("overlap in time" in note for note in dataset.origin["notes"])
    forecast = dataset.under("forecast")
    assert forecast.part(0, TRAIN)[:, TIME].max() < forecast.part(0, TEST)[:, TIME].min()


@pytest.mark.parametrize("order", [1, -1])
def test_ids_are_given_their_names(tmp_path, order):
    coded = {name: [[s[1:], r[1:], o[1:], t, 0] for s, r, o, t in rows] for name, rows in PARTS.items()}
    tables = {
        "entity2id": [[f"e{number}", number][::order] for number in reversed(range(25))],
        "relation2id": [[3], *([f"r{number}", number][::order] for number in range(3))],
    }
    expected = import_data(folder(tmp_path / "named", **PARTS, **tables))
    assert import_data(folder(tmp_path / "coded", **coded, **tables)).fingerprint() == expected.fingerprint()
    coded["test"][2][0] = 99
    with pytest.raises(ChronopathError, match=r"test\.txt, row 3: the id '99' is not in entity2id"):
        import_data(folder(tmp_path / "coded", **coded))


def test_a_folder_of_other_tables_is_one_log(tmp_path):
    with pytest.raises(ChronopathError, match="holds no table"):
        import_data(tmp_path)
    assert import_data(folder(tmp_path, a=log()[:99], b=log()[99:])).fingerprint() == read(log()).fingerprint()


def test_icews14_reads_as_its_published_loader_has_it(benchmark_data):
    published, source = benchmark_data("icews14"), benchmark_folder() / "icews14"
    dataset = import_data(source)
    assert (len(dataset.entities), len(dataset.relations)) == (7128, 230)
    assert np.bincount(dataset.split).tolist() == [74_845, 8_514, 7_371]
    assert "'Make_a_visit' by 'Host_a_visit'" in dataset.origin["warnings"][0]
    degrees = [np.sort(np.bincount(each.facts[:, 0], minlength=7128)) for each in (dataset, published)]
    assert np.array_equal(*degrees)


def test_snapshots_follow_the_growth_of_entities():
    rows = [[f"e{day}", "r", f"e{other % (day + 1)}", day] for day in range(200) for other in range(40)]
    assert [each["entities"] for each in read(rows).stats()["snapshots"]] == [100, 120, 140, 160, 180, 200]
    assert read(rows[:3000]).snapshots < 6  # tiny ones are merged


@pytest.mark.parametrize(
    ("how", "starts"),
    [
        (1, ["01-01"]),
        ("3", ["01-01", "01-31", "03-01"]),
        ("month", ["01-01", "02-01", "03-01"]),
        ("2024-03-10, 2024-01-20, 2024-01-21", ["01-01", "01-20", "03-10"]),
    ],
)
def test_snapshots_by_count_period_or_dates(how, starts):
    assert [each["first"][5:] for each in read(log(range(90)), snapshots=how).stats()["snapshots"]] == starts


def test_mirrors_and_repeats_are_reported_and_only_they():
    rows = log(range(100))
    assert read(rows).origin["warnings"] == []
    (warning,) = read(rows + [[o, "is hosted by", s, t] for s, r, o, t in rows if r == "r1"]).origin["warnings"]
    assert "mirrored" in warning and "'r1'" in warning and "'is hosted by'" in warning and "r2" not in warning
    (warning,) = read(rows + [["e1", "owns", "e2", t] for *_, t in rows]).origin["warnings"]
    assert "repeated at every step" in warning and "'owns' (100%)" in warning


def test_too_little_is_said_before_anything_is_written(tmp_path):
    dataset = read(log(range(1), each=50))
    with pytest.raises(ChronopathError, match=r"too little.*same time"):
        train(dataset, "recurrency", tmp_path / "run")
    assert dataset.shortage() in dataset.origin["warnings"] and not (tmp_path / "run").exists()


def test_imported_data_is_kept_by_name_and_never_overwritten(home):
    first, second = read(log()), read(log(seed=1))
    assert [store_dataset(each) for each in (first, second, first)] == ["log", "log-2", "log"]
    assert [store_dataset(first, name) for name in ("demo", "../../x y", "NUL")] == ["demo-2", "x-y", "data-NUL"]
    assert open_dataset("log-2").fingerprint() == second.fingerprint()
    assert open_dataset("log").origin == first.origin
    with pytest.raises(ChronopathError, match="already imported"):
        open_dataset("log", Options(step="month"))
    delete_dataset("log")
    assert {each["name"] for each in stored_datasets()} == {"log-2", "demo-2", "x-y", "data-NUL"}
    for act in (open_dataset, delete_dataset):
        with pytest.raises(ChronopathError, match="There is no"):
            act("../datasets/log-2")

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from core.api import open_run
from core.errors import ChronopathError
from core.jobs.orders import Order, prepare_update
from core.jobs.request import configure
from core.jobs.worker import launch, start_run, undo, work
from core.runs.library import create_run, delete_run, find_run, list_runs, rename_run, renamed_to, save_config
from core.runs.run import ACTIVE, Run
from core.tasks.ranking import loop as lifelong
from core.tasks.ranking.predictor import Predictor
from core.tasks.registry import task_of
from tests.own_data.logs import log, read, upload
from tests.reliability.runs import QUICK, contents, figures, fill_the_disk, wait_for
from tests.support import described, results, train


def request(seed=0):
    return configure(read(log(), snapshots=2), "recurrency", device="cpu", seed=seed)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    work(run := create_run(*request(), tmp_path_factory.mktemp("unbroken")), queue=False)
    return run


@pytest.fixture
def copy(unbroken, home):
    return Run(shutil.copytree(unbroken.folder, home / "runs" / "copy"))


def test_a_stopped_run_resumes_to_the_same_result(unbroken):
    run, statuses = create_run(*request()), set()

    def stop_in_the_second_snapshot(event):
        statuses.add(run.status())
        if event["kind"] == "epoch" and event["snapshot"] == 1:
            run.request_stop()

    work(run, stop_in_the_second_snapshot)
    assert (statuses, run.status(), run.learned()) == ({"running"}, "stopped", 1)
    with pytest.raises(ChronopathError, match="Resume it first"):
        prepare_update(run, upload(log()))
    work(run)
    assert (run.status(), contents(run), figures(run)) == ("finished", contents(unbroken), figures(unbroken))


def test_runs_started_together_take_turns(home):
    first, second, third = runs = [create_run(*request(seed)) for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        with FileLock(home / "queue.lock"):
            jobs = [pool.submit(work, run) for run in runs]
            wait_for(lambda: all(run.status() == "queued" for run in runs))
            for act in (delete_run, work, lambda run: launch(run, Order(fill=True))):
                with pytest.raises(ChronopathError, match="training"):
                    act(first)
            third.request_stop()
            jobs[2].result()
        assert [job.result() for job in jobs] == [None] * 3
    assert [run.status() for run in runs] == ["finished", "finished", "stopped"]
    spans = sorted([e["time"] for e in run.events() if e["kind"] in ("started", "cell")] for run in (first, second))
    assert spans[0][-1] <= spans[1][0]


def test_a_double_click_starts_one_detached_run(unbroken):
    with ThreadPoolExecutor(2) as pool:
        run, again = pool.map(lambda _: start_run(*request()), range(2))
    launch(run)
    assert run.folder == again.folder and len(list_runs()) == 1 and run.status() in ACTIVE
    wait_for(lambda: run.status() not in ACTIVE)
    assert [event["kind"] for event in run.events()].count("started") == 1
    assert contents(run) == contents(unbroken)


def test_a_detached_update_killed_as_it_starts_is_interrupted_and_resumes(copy):
    launch(copy, Order(prepare_update(copy, upload(log(range(40, 50))))))
    assert copy.status() in ACTIVE

    def workers():
        return [p for p in psutil.Process().children() if p.status() != "zombie" and str(copy.folder) in p.cmdline()]

    wait_for(workers)
    workers()[0].kill()
    wait_for(lambda: copy.status() == "interrupted", seconds=20)
    assert copy.dataset.snapshots == 2
    work(copy)
    assert (copy.status(), copy.dataset.snapshots) == ("finished", 3)


def test_a_run_from_a_gpu_continues_on_the_cpu(unbroken):
    run = create_run(*request())
    run.config.device = "cuda:99"
    save_config(run, run.config)
    with pytest.raises(ChronopathError, match="no device 'cuda:99'"):
        work(run)
    work(run, order=Order(device="cpu"))
    assert Run(run.folder).config.device == "cpu" and contents(run) == contents(unbroken)


def exhaust_torch(*_):
    lifelong.torch.empty(1 << 58)


@pytest.mark.parametrize(
    ("owner", "name", "fault", "message"),
    [(os, "fsync", fill_the_disk, "disk is full"), (lifelong, "calibrate", exhaust_torch, "too little memory")],
)
def test_a_machine_that_runs_out_says_so_and_loses_nothing(owner, name, fault, message, copy, unbroken, monkeypatch):
    run = create_run(*request())
    with monkeypatch.context() as patch, pytest.raises(ChronopathError, match=message):
        work(run, lambda event: event.get("snapshot") == 1 and patch.setattr(owner, name, fault))
    assert (run.status(), run.learned()) == ("failed", 1) and message in run.problem()
    assert not run.draft_folder.exists()
    work(run)
    assert contents(run) == contents(unbroken) == contents(copy)


def test_a_run_that_cannot_be_stored_leaves_nothing(home, monkeypatch):
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(ChronopathError, match="disk is full"):
        create_run(*request())
    assert not list((home / "runs").iterdir())


@pytest.mark.parametrize("model", QUICK)
def test_a_diverging_loss_names_its_remedy(model, tmp_path):
    with pytest.raises(ChronopathError, match="Lower learning_rate"):
        train(read(log()), model, tmp_path / "run", settings=QUICK[model] | {"learning_rate": 1e30, "epochs": 3})
    run = Run(tmp_path / "run")
    assert (run.status(), run.learned()) == ("failed", 0)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:40]),
    "one bit": lambda path: path.write_bytes((content := path.read_bytes())[:-1] + bytes([content[-1] ^ 1])),
    "other JSON": lambda path: path.write_text("{}"),
}
PARTS = ["config.json", "data.safetensors", "summary.json", "model.safetensors", "final.safetensors"]


@pytest.mark.parametrize(
    ("part", "damage"),
    [(part, damage) for part in PARTS for damage in DAMAGE if (part, damage) != ("final.safetensors", "deleted")],
)
def test_damage_is_named_and_hides_no_other_run(part, damage, copy):
    shutil.copytree(copy.folder, copy.folder.with_name("sound"))
    DAMAGE[damage](max(copy.folder.rglob(part)))
    with pytest.raises(ChronopathError, match=rf"{part}.* damaged.*Restore it"):
        results(copy), Predictor(copy).model(1), Predictor(copy).model(1, True)
    assert {each["run"]: each["status"] for each in map(described, list_runs())}["sound"] == "finished"


def test_a_lost_snapshot_or_half_a_log_line_is_put_right_by_resuming(copy, unbroken):
    shutil.rmtree(copy.snapshot_folder(0))
    with copy.events_file.open("a") as events:
        events.write('\n{"kind": "epo')
    assert copy.status() == "interrupted"
    work(copy)
    assert copy.status() == "finished" and contents(copy) == contents(unbroken)


def test_a_lost_final_model_is_learned_again_by_resuming(copy, unbroken):
    copy.final_file(copy.learned() - 1).unlink()
    assert not task_of(copy).is_done()
    work(copy)
    assert contents(copy) == contents(unbroken)


def test_other_facts_are_refused(copy):
    read(log(seed=1)).save(copy.data_file)
    with pytest.raises(ChronopathError, match="other facts"):
        work(copy)


def test_a_newer_format_asks_for_an_upgrade_and_is_left_alone(copy):
    copy.config_file.write_text(json.dumps(json.loads(copy.config_file.read_text()) | {"format": 99}))
    before = copy.events_file.read_bytes()
    assert "newer Chronopath" in described(copy)["problem"]
    for act in (work, delete_run, undo, lambda run: rename_run(run, "other")):
        with pytest.raises(ChronopathError, match="newer Chronopath"):
            act(copy)
    assert copy.events_file.read_bytes() == before


def test_out_never_overwrites(copy, tmp_path):
    (file := tmp_path / "notes.txt").write_text("mine")
    before = contents(copy)
    for out in (copy.folder, tmp_path, file):
        with pytest.raises(ChronopathError, match="already holds something"):
            create_run(*request(1), out)
    assert contents(copy) == before and file.read_text() == "mine"


def test_deleting_removes_only_what_the_run_made(copy, tmp_path):
    other = Run(shutil.copytree(copy.folder, copy.folder.with_name("other")))
    (mine := copy.folder / "report.txt").write_text("mine")
    delete_run(copy)
    assert list(copy.folder.iterdir()) == [mine] and [run.name for run in list_runs()] == ["other"]
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(ChronopathError, match="not a run's folder"):
        delete_run(find_run(tmp_path))
    with pytest.raises(ChronopathError, match="name takes"):
        rename_run(other, "../elsewhere")
    delete_run(rename_run(other, "renamed"))
    assert list(copy.folder.parent.iterdir()) == [copy.folder]


def test_a_path_means_that_path(copy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_run("copy").folder == copy.folder
    for path in ("./copy", "copy/", Path("copy")):
        with pytest.raises(ChronopathError, match="There is no run"):
            find_run(path)
    here = shutil.copytree(copy.folder, tmp_path / "copy")
    assert {open_run(path).run.folder for path in ("./copy", "copy/", Path("copy"), here)} == {here.resolve()}
    with pytest.raises(ChronopathError, match="Two runs are called 'copy'"):
        find_run("copy")
    delete_run(find_run("./copy"))
    assert not here.exists() and copy.status() == "finished"


def test_a_renamed_run_is_found_by_its_old_names_which_no_new_run_takes():
    run = rename_run(rename_run(create_run(*request()), "second"), "third")
    assert renamed_to("log-recurrency-1") == renamed_to("second") == "third"
    assert create_run(*request()).name == "log-recurrency-2"
    delete_run(run)
    assert renamed_to("second") is None

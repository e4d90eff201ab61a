"""The one writer of a run: in the foreground for the CLI, detached for the app."""

import os
import subprocess
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from ..data.addition import Addition
from ..data.dataset import Dataset
from ..errors import ChronopathError
from ..failures import explained
from ..graph.kernel import watching_compilation
from ..runs.config import RunConfig
from ..runs.library import create_run, list_runs, save_config
from ..runs.reporter import Listener, Reporter, Stopped
from ..runs.run import ACTIVE, Run
from ..storage import COMMAND, FORMAT_VERSION, IMPORT_ROOT, home
from ..tasks.registry import task_of
from .orders import Order, take_back

if TYPE_CHECKING:
    import torch

_MOST_THREADS = 8
_REFRESHED = 3  # horizons; others are fitted again when they are next asked for
# On Windows: a console of its own, so that it outlives the app's, but a hidden one.
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def start_run(config: RunConfig, dataset: Dataset) -> Run:
    """Make a run and launch it. If the very same is already under way, as after a double click, return that."""
    request = config.model_dump(exclude={"created", "device"})
    with explained(), _home_lock("starting"):
        for run in list_runs():
            with suppress(ChronopathError):
                if run.config.model_dump(exclude={"created", "device"}) == request and run.status() in ACTIVE:
                    return run
        launch(run := create_run(config, dataset))
    return run


def launch(run: Run, order: Order | None = None) -> None:
    """Start or resume a run in a process that outlives this one. If one is at work, only an order is an error."""
    token = uuid.uuid4().hex
    with explained(), _home_lock("launching"):
        if run.status() in ACTIVE:
            if order:
                raise _busy(run)
            return
        if order:
            with _writer_lock(run):
                order.place(run)
        run.stop_file.unlink(missing_ok=True)
        run.launch_file.write_text(token)
    with run.log_file.open("ab") as log:
        process = subprocess.Popen(
            [*COMMAND, "worker", str(run.folder)],
            cwd=IMPORT_ROOT,
            env=_thread_counts() | dict(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=_NO_CONSOLE,
        )

    def reap() -> None:
        """Or it would linger as a zombie, and as `starting` if it died before it took the lock."""
        process.wait()
        with suppress(OSError):
            if run.launch_file.read_text() == token:
                run.launch_file.unlink()

    threading.Thread(target=reap, daemon=True).start()


def _thread_counts() -> dict[str, str]:
    """torch's threads wait for the slowest of them, so they leave a core to the app.

    Scoring's threads do not, and on two cores it would go at half speed without the second.
    """
    if "OMP_NUM_THREADS" in os.environ:
        return {}
    cores = os.cpu_count() or 1
    spared = {"OMP_NUM_THREADS": str(min(max(cores - 1, 1), _MOST_THREADS))}
    return spared | ({"CHRONOPATH_THREADS": "2"} if cores == 2 else {})


def work(run: Run, listener: Listener | None = None, queue: bool = True, order: Order | None = None) -> None:
    """Do whatever the run has left. It ends with `finished`, `stopped` or `failed` in the log."""
    reporter, _ = Reporter(run, listener), run.config.entry  # a run that cannot be read is left untouched
    if order and run.status() == "starting":
        raise _busy(run)
    with explained(), _sole_writer(run):
        if order:
            order.place(run)
        whole = run.wants_only_an_outlook()

        def end(kind: str, **details: str) -> None:
            reporter.log("finished" if whole else kind, learned=run.learned(), **details)

        try:
            with explained(then="resume"), _turn(reporter) if queue else nullcontext():
                reporter.log("started")
                with watching_compilation(reporter.compiling):
                    device, updated = _prepare(run, reporter), run.update_file.exists()
                    if not whole:
                        task_of(run).learn(device, reporter)
                    whole = True
                    _fit_outlooks(run, updated, device, reporter)
            end("finished")
        except Stopped:
            end("stopped")
        except KeyboardInterrupt:
            end("stopped")
            raise
        except Exception as error:
            with suppress(OSError):  # an order stays, for `resume` to finish or `undo` to discard
                end("failed", message=str(error) or type(error).__name__)
            raise
        finally:
            for signal in (run.stop_file, run.horizon_file):
                signal.unlink(missing_ok=True)


def finish(run: Run, listener: Listener | None = None, order: Order | None = None) -> None:
    """`work`, for a caller who waits: being stopped short is an error."""
    work(run, listener, order=order)
    if run.status() == "stopped":
        raise ChronopathError(f"Run {run.name} was stopped. The command `resume` continues it.")


def undo(run: Run) -> Addition:
    """Take back the latest update, learned or pending, and return it."""
    _ = run.config.entry  # a run that cannot be read is left untouched
    with _home_lock("launching"):
        if run.status() in ACTIVE:
            raise _busy(run)
        with explained(), _writer_lock(run):
            return take_back(run)


def _prepare(run: Run, reporter: Reporter) -> "torch.device":
    from ..models.device import resolve_device  # loads torch, which the app does not need in order to launch a run

    device, note = resolve_device(run.config.device)
    reporter.log("device", device=str(device), note=note)
    if run.config.format < FORMAT_VERSION:  # what is about to be written is beyond the version that made the run
        _ = run.dataset  # checked against the old fingerprint
        run.config.format, run.config.data_hash = FORMAT_VERSION, Dataset.load(run.data_file).fingerprint()
        save_config(run, run.config)
    return device


def _fit_outlooks(run: Run, updated: bool, device: "torch.device", reporter: Reporter) -> None:
    """The one that was asked for, and after an update the latest few that stood before it."""
    asked = [int(run.horizon_file.read_bytes())] if run.horizon_file.exists() else []
    standing = run.horizons(run.learned() - 2)[:_REFRESHED] if updated else []
    for horizon in reversed(asked + standing):
        if not run.outlook_file(run.learned() - 1, horizon).exists():
            from ..tasks.outlook.stored import fit_and_keep  # most runs never need the rate model

            fit_and_keep(run, horizon, device, reporter)


def _busy(run: Run) -> ChronopathError:
    return ChronopathError(f"Run {run.name} is already training. Wait for it, or stop it.")


def _home_lock(name: str) -> FileLock:
    home().mkdir(parents=True, exist_ok=True)
    return FileLock(home() / f"{name}.lock")


@contextmanager
def _writer_lock(run: Run) -> Iterator[None]:
    try:
        lock = FileLock(run.lock_file).acquire(timeout=2)  # a reader's probe holds it for an instant
    except Timeout:
        raise _busy(run) from None
    with lock:
        yield


@contextmanager
def _sole_writer(run: Run) -> Iterator[None]:
    with _writer_lock(run):
        if not run.launch_file.exists():
            run.stop_file.unlink(missing_ok=True)  # a request left over from a worker that was killed
        run.launch_file.unlink(missing_ok=True)
        yield


@contextmanager
def _turn(reporter: Reporter) -> Iterator[None]:
    """Runs take turns, because two at once on one machine are slower than one after the other."""
    lock, waited = _home_lock("queue"), False
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            reporter.check_stop()
            if not waited:
                reporter.log("queued", note="Waiting for another run to finish.")
            waited = True
    try:
        yield
    finally:
        lock.release()

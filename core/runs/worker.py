"""The one writer of a run: in the foreground for the CLI, detached for the app."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from filelock import FileLock, Timeout

from ..errors import ChronopathError
from ..storage import ROOT, home
from .library import save_config
from .reporter import Listener, Reporter, Stopped
from .run import ACTIVE, Run

_LAUNCHING = threading.Lock()


def launch(run: Run) -> None:
    """Start or resume a run in a process that outlives this one. Does nothing if one is at work."""
    with _LAUNCHING:
        if run.status() in ACTIVE:
            return
        run.stop_file.unlink(missing_ok=True)
        run.launch_file.touch()
    with (run.folder / "worker.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "core", "worker", str(run.folder)],
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie


def work(run: Run, listener: Listener | None = None, queue: bool = True) -> None:
    """Learn whatever snapshots the run has left. It ends with `finished`, `stopped` or `failed` in the log."""
    reporter = Reporter(run, listener)
    with _sole_writer(run):
        try:
            with _turn(reporter) if queue else nullcontext():
                reporter.log("started")
                _learn(run, reporter)
            reporter.log("finished")
        except Stopped:
            reporter.log("stopped")
        except KeyboardInterrupt:
            reporter.log("stopped")
            raise
        except Exception as error:
            with suppress(OSError):
                reporter.log("failed", message=str(error) or type(error).__name__)
            raise
        finally:
            run.stop_file.unlink(missing_ok=True)


def _learn(run: Run, reporter: Reporter) -> None:
    # These load torch, which the app's own process does not need in order to launch a run.
    from ..models.device import resolve_device
    from .lifelong import SnapshotLoop

    device = resolve_device(run.config.device)
    if run.config.device != str(device):
        run.config.device = str(device)
        save_config(run, run.config)
    if run.config.entry.static:
        from .static.loop import learn_static

        learn_static(run, device, reporter)
    else:
        SnapshotLoop(run, run.dataset, device, reporter).learn_all()


@contextmanager
def _sole_writer(run: Run) -> Iterator[None]:
    try:
        lock = FileLock(run.lock_file).acquire(timeout=2)  # a reader's probe holds it for an instant
    except Timeout:
        raise ChronopathError(f"Run {run.name} is already training.") from None
    with lock:
        if not run.launch_file.exists():
            run.stop_file.unlink(missing_ok=True)  # a request left over from a worker that was killed
        run.launch_file.unlink(missing_ok=True)
        yield


@contextmanager
def _turn(reporter: Reporter) -> Iterator[None]:
    """Runs take turns, because two at once on one machine are slower than one after the other."""
    home().mkdir(parents=True, exist_ok=True)
    lock, waited = FileLock(home() / "queue.lock"), False
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            reporter.check_stop()
            if not waited:
                reporter.log("queued")
            waited = True
    try:
        yield
    finally:
        lock.release()

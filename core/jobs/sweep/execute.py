"""Running a sweep's jobs, each in a process of its own so that one failure harms no other."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

from ...errors import ChronopathError
from ...runs.run import ACTIVE, Run
from ...storage import COMMAND, IMPORT_ROOT
from ..orders import Order
from ..worker import work
from .plan import Job

Launcher = Callable[..., subprocess.CompletedProcess[str]]
_CONNECT_SECONDS = 10


def execute(
    jobs: Sequence[Job], scheduler: str | None = None, processes: int | None = None
) -> Iterator[tuple[Job, str | None]]:
    """Finish the unfinished jobs, yielding each as it ends, with what went wrong if anything did."""
    waiting = [job for job in jobs if not job.run.folder.exists() or job.run.status() != "finished"]
    if not waiting:
        return
    with _cluster(scheduler) if scheduler else _this_machine(processes, waiting[0].config.device) as (pool, launch):
        futures = {}
        for job in waiting:
            job.prepare()
            # Only the standard library is sent to a cluster; the command finds this code on the shared disk.
            command = [*COMMAND, "sweep-job", str(job.run.folder), job.config.device]
            command += ["--on-cluster"] * bool(scheduler)
            options: dict[str, Any] = {
                "cwd": IMPORT_ROOT,
                "capture_output": True,
                "encoding": "utf-8",
                "errors": "replace",
            }
            futures[pool.submit(launch, command, **options)] = job
        for future in as_completed(futures):
            job, error = futures[future], future.exception()
            if job.run.status() == "finished":
                yield job, None
            else:
                said = str(error) if error else future.result().stderr
                yield job, (said.strip().splitlines() or [f"It was {job.run.status()}."])[-1]


def do_job(run: Run, device: str) -> None:
    """One job. A process that a dead cluster worker left behind may still be at it, so wait for that first."""
    while run.status() in ACTIVE:
        time.sleep(0.5)
    if run.status() != "finished":
        work(run, queue=False, order=Order(device=device))


@contextmanager
def _this_machine(processes: int | None, device: str) -> Iterator[tuple[Executor, Launcher]]:
    """One process for each GPU where there are several, else one; or as many as asked for."""
    gpus = _gpus() if device in ("auto", "cuda") else []
    processes = processes or max(len(gpus), 1)
    free: SimpleQueue[dict[str, str]] = SimpleQueue()
    for slot in range(processes):
        threads = {"OMP_NUM_THREADS": str(max((os.cpu_count() or 1) // processes, 1))} if processes > 1 else {}
        gpu = {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus else {}
        free.put(threads | dict(os.environ) | gpu)

    def launch(command: list[str], **options: Any) -> subprocess.CompletedProcess[str]:
        environment = free.get()
        try:
            return subprocess.run(command, env=environment, check=False, **options)
        finally:
            free.put(environment)

    pool = ThreadPoolExecutor(processes)
    try:
        yield pool, launch
    finally:
        pool.shutdown(cancel_futures=True)


def _gpus() -> list[str]:
    import torch

    from ...models.device import fault_of

    usable = [number for number in range(torch.cuda.device_count()) if not fault_of(f"cuda:{number}")]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [visible.split(",")[number] if visible else str(number) for number in usable]


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Executor, Launcher]]:
    try:
        from distributed import Client
    except ImportError:
        raise ChronopathError("--scheduler needs Dask. Install it with: pip install distributed") from None
    with Client(scheduler, timeout=_CONNECT_SECONDS) as client:  # type: ignore[no-untyped-call]
        yield client.get_executor(pure=False), subprocess.run

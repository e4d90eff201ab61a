"""`python -m tests.reliability.killer FOLDER` leaves unbroken runs there, and runs whose workers were killed.

A moment is a touch of the run's files, the middle of a save or a step of the optimiser. The workers are forks
of this process, because a fresh one would spend most of its life importing.
"""

import os
import shutil
import signal
import sys
from pathlib import Path

import numpy as np

from core.jobs.orders import Order, prepare_update
from core.jobs.request import configure
from core.jobs.worker import work
from core.models.adam import Adam
from core.runs import reporter
from core.runs.library import create_run
from core.runs.run import Run
from tests.own_data.logs import log, read, upload
from tests.reliability.runs import KILLS, QUICK


class Moments:
    def __init__(self):
        self.seen, self.fatal, self.armed = [], None, False
        reporter._PROGRESS_SECONDS = np.inf  # or the clock would decide how often the log is written
        sys.addaudithook(self.on_audit)
        reporter.Reporter.compiling = lambda *_: None  # only the first worker would report it
        step = Adam.step
        Adam.step = lambda *arguments: (step(*arguments), self.reach("step"))
        os.fsync = lambda file: self.reach("save", file)

    def on_audit(self, event, arguments):
        if event in ("open", "os.rename", "os.remove", "os.mkdir") and "subject-" in str(arguments[0]):
            self.reach(event)

    def reach(self, kind, file=None):
        if self.armed and len(self.seen) == self.fatal:
            if file is not None:
                os.ftruncate(file, os.fstat(file).st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)
        self.seen += [kind] * self.armed

    def work(self, run, order, fatal=None):
        def listen(event):
            self.armed = event["kind"] != "finished"

        self.seen, self.fatal = [], fatal
        work(run, listen, queue=False, order=order)


def main(folder):
    moments, random = Moments(), np.random.default_rng(0)
    for model, settings in QUICK.items():
        request = configure(read(log(), snapshots=2), model, settings=settings, device="cpu")
        run = create_run(*request, folder / f"subject-{model}")
        for task, kinds in KILLS.items():
            order = Order(prepare_update(run, upload(log(range(40, 50), entities=30)))) if task == "update" else None
            copies = [shutil.copytree(run.folder, f"{run.folder}-{task}-{n}") for n in range(len(kinds))]
            moments.work(run, order)
            shutil.copytree(run.folder, f"{run.folder}-{task}-unbroken")
            for copy, kind in zip(copies, kinds, strict=True):
                fatal = random.choice([n for n, seen in enumerate(moments.seen) if kind in (seen, "any")])
                if not (worker := os.fork()):
                    moments.work(Run(Path(copy)), order, fatal)
                    os._exit(0)
                assert os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]) == -signal.SIGKILL


if __name__ == "__main__":
    main(Path(sys.argv[1]))

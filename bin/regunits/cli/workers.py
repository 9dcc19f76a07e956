"""Running a plan's tasks on this machine, each as soon as its inputs exist and a core is free."""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from importlib import import_module
from pathlib import Path
from typing import Any

from regunits.cli.main import collect_garbage_rarely, show_log
from regunits.cli.step import run_step
from regunits.errors import InputError
from regunits.plan.task import Task

_ORPHAN_CHECK_SECONDS = 0.1


def run_tasks(tasks: list[Task], folder: Path, cpus: int) -> None:
    """Products are read from and written to `folder`."""
    from tqdm import tqdm

    finished = _in_turn(tasks, folder) if cpus == 1 else _side_by_side(tasks, folder, cpus)
    with closing(finished), tqdm(total=len(tasks), unit="task", disable=None, leave=False) as bar:
        for task in finished:
            bar.set_description(task.step, refresh=False)
            bar.update()


def _in_turn(tasks: list[Task], folder: Path) -> Generator[Task, None, None]:
    for task in tasks:
        run_step(task.step, task.command(folder.joinpath))
        yield task


def _side_by_side(tasks: list[Task], folder: Path, cpus: int) -> Generator[Task, None, None]:
    maker = {file: i for i, task in enumerate(tasks) for file in task.writes()}
    needs = {i: {maker[f] for f in task.reads() if f in maker} for i, task in enumerate(tasks)}
    order = TopologicalSorter(needs)
    order.prepare()
    ready: list[int] = []
    running: dict[Future[None], int] = {}
    with _workers(tasks, folder, cpus) as pool:
        while order.is_active():
            for i in order.get_ready():
                heappush(ready, i)
            # The last task in the queue gets a second thread, as it will outlast the others.
            threads = max(1, min(cpus // max(1, len(ready)), max(2, cpus - len(running))))
            while ready and len(running) < cpus:
                task = tasks[i := heappop(ready)]
                running[
                    pool.submit(run_step, task.step, task.command(folder.joinpath), threads)
                ] = i
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                order.done(i := running.pop(future))
                yield tasks[i]


@contextmanager
def _workers(tasks: list[Task], folder: Path, cpus: int) -> Iterator[ProcessPoolExecutor]:
    """A pool whose workers never outlive the block."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(
        min(cpus, len(tasks)), _context(tasks), _start_worker, (os.getpid(), folder)
    )
    try:
        yield pool
    except BrokenProcessPool:
        raise InputError(
            "A worker was killed, most likely for lack of memory. Each core may need 2 GB, so "
            "give fewer with --cpus."
        ) from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            if worker.pid:
                with suppress(ProcessLookupError):
                    os.kill(worker.pid, signal.SIGKILL)  # joblib's processes have no `kill`
        pool.shutdown()


def _context(tasks: list[Task]) -> Any:
    """Forked workers share the libraries that are loaded here, which saves a second each."""
    # Other systems' own libraries do not survive a fork, and nor does the reader of .hic files.
    if sys.platform != "linux" or "hictkpy" in sys.modules:
        return import_module("joblib.externals.loky.backend").get_context()
    for step, n in Counter(task.step for task in tasks).items():
        if n > 1:
            import_module(f"regunits.steps.{step}")
    return multiprocessing.get_context("fork")


def _start_worker(parent: int, folder: Path) -> None:
    from tqdm import tqdm

    gc.freeze()
    collect_garbage_rarely()
    show_log()
    tqdm.set_lock(threading.RLock())  # a killed worker must not hold the parent's
    tempfile.tempdir = str(folder)  # which is removed however the worker ends
    for stop in (signal.SIGINT, signal.SIGHUP):  # the parent decides
        signal.signal(stop, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_ORPHAN_CHECK_SECONDS)
    os._exit(1)

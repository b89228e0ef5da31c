"""Memory and threads: refuse what cannot fit, and run jobs side by side."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from fdagui.data import InputError
from fdagui.plugin.task import Monitor

Answer = TypeVar("Answer")

THREADS_VARIABLE = "FDAGUI_THREADS"
_NEGLIGIBLE_BYTES = 100_000_000
_CONNECT_SECONDS = 5


def _free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def require_memory(needed: int, recipe: str) -> None:
    if needed > _NEGLIGIBLE_BYTES and needed > (free := _free_memory()):
        raise InputError(
            f"'{recipe}' would need about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB "
            "is free. Use fewer curves, fewer points (crop or resample first), or a linear method."
        )


def thread_count(job_memory: int) -> int:
    """As many as there are cores, or as fit in memory."""
    asked = os.environ.get(THREADS_VARIABLE, "")
    threads = int(asked) if asked.isdigit() else _cores()
    if job_memory > _NEGLIGIBLE_BYTES:
        threads = min(threads, _free_memory() // job_memory)
    return max(1, threads)


@cache
def _cores() -> int:
    import joblib

    return int(joblib.cpu_count())


class _OneBlasThread:
    """Held while any job runs. Threads over folds are faster, and sums keep one order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._controller: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._controller is None:
                # scipy brings a BLAS of its own, which must be loaded to be found.
                import scipy.linalg  # noqa: F401
                from threadpoolctl import ThreadpoolController

                self._controller = ThreadpoolController()
            if not self._holders:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


class Workers:
    """Runs pure jobs on this machine's threads, or on a Dask cluster."""

    def __init__(self, monitor: Monitor, remote: bool = False, threaded: bool = True) -> None:
        self.monitor, self._remote, self._threaded = monitor, remote, threaded

    def map(
        self,
        job: Callable[..., Answer],
        arguments: Sequence[tuple[Any, ...]],
        threads: int,
        units: float,
    ) -> list[Answer]:
        """Call `job(*each, monitor, units)`; the job reports `units` of progress as it goes."""
        if not self._remote:
            return self.monitor.run(lambda: self._here(job, arguments, threads, units), patience=0)
        from joblib import Parallel, delayed, parallel_config

        calls = (delayed(_limited)(job, *each, self.monitor, units) for each in arguments)
        answers = []
        with parallel_config(backend="dask"):
            for answer in Parallel(-1, return_as="generator")(calls):
                answers.append(answer)
                self.monitor.advance(units)
        return answers

    def _here(
        self,
        job: Callable[..., Answer],
        arguments: Sequence[tuple[Any, ...]],
        threads: int,
        units: float,
    ) -> list[Answer]:
        def call(each: tuple[Any, ...]) -> Answer:
            return _limited(job, *each, self.monitor, units)

        if min(threads, len(arguments)) <= 1 or not self._threaded:
            return list(map(call, arguments))
        # joblib's own threads are polled every 10 ms, which is much of a short analysis.
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(call, arguments))


def _limited(job: Callable[..., Answer], *arguments: Any) -> Answer:
    with one_blas_thread:
        return job(*arguments)


@contextmanager
def workers(monitor: Monitor | None, scheduler: str | None = None) -> Iterator[Workers]:
    monitor = monitor or Monitor()
    with one_blas_thread:
        if scheduler is None:
            yield Workers(monitor)
            return
        with _connect(scheduler):
            yield Workers(monitor, remote=True)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask: install fdagui with its extra, 'cluster'."
        ) from None
    try:
        return Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None

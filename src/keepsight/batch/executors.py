"""Where tasks run: in local processes, on a Dask cluster, or on the caller's own executor."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import NamedTuple

from keepsight.core.processes import local_processes

Workers = int | str | Executor | None
"""A number of local processes (None: one for each core), a Dask address, or an executor."""

CONNECT_SECONDS = 10
LEAST_BACKLOG = 64  # for executors whose size is unknown, or may grow

log = logging.getLogger("keepsight")


class Pool(NamedTuple):
    """An executor, and how many submitted tasks are enough to keep it busy.

    `check` raises if it can no longer answer: Dask's futures may then wait for ever.
    """

    executor: Executor
    backlog: int
    check: Callable[[], None] = lambda: None


@contextmanager
def open_pool(workers: Workers) -> Iterator[Pool]:
    if isinstance(workers, Executor):
        yield Pool(workers, LEAST_BACKLOG)
    else:
        with _cluster(workers) if isinstance(workers, str) else _processes(workers) as opened:
            yield opened


@contextmanager
def _processes(count: int | None) -> Iterator[Pool]:
    import loky

    if count is None:
        count = loky.cpu_count()
    if count < 1:
        raise ValueError(f"workers must be 1 or more, not {count}")
    with local_processes(count) as executor:
        yield Pool(executor, 2 * count)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('a cluster needs Dask: pip install "keepsight[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}: {error}") from None

    def check() -> None:
        if client.status != "running":
            raise ConnectionError(
                f"lost the Dask scheduler at {address}; what was finished is kept for a rerun"
            )

    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            log.warning("waiting for a worker: start one with `dask worker %s`", address)
        yield Pool(client.get_executor(pure=False), max(2 * threads, LEAST_BACKLOG), check)

"""Where tasks run: in local processes, on a Dask cluster, or on the caller's own executor."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NamedTuple

Workers = int | str | Executor | None
"""A number of local processes (None: one for each core), a Dask address, or an executor."""

CONNECT_SECONDS = 10
LEAST_BACKLOG = 64  # for executors whose size is unknown, or may grow
LONGEST_WARNING = 1000  # characters that a pipe takes in one piece, among several writers
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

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
    # Unlike the standard pool, loky's takes trackers defined in a notebook or a bare script.
    import loky

    if count is None:
        count = loky.cpu_count()
    if count < 1:
        raise ValueError(f"workers must be 1 or more, not {count}")
    lifeline, held = Pipe(duplex=False)
    with lifeline, held, _relay() as relay:
        pool = loky.ProcessPoolExecutor(
            count, initializer=_follow_parent, initargs=(lifeline, relay), env=ONE_THREAD
        )
        try:
            yield Pool(pool, 2 * count)
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


@contextmanager
def _relay() -> Iterator[Connection]:
    """Log what is sent here. A first run's wait for the compiler must be told as it begins."""
    heard, relay = Pipe(duplex=False)

    def listen() -> None:
        for warning in iter(heard.recv, None):
            log.warning("%s", warning)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    with heard, relay:
        try:
            yield relay
        finally:
            relay.send(None)
            listener.join()


def _follow_parent(lifeline: Connection, relay: Connection) -> None:
    """Leave warnings and Ctrl-C to the parent, and end when it does, even if it is killed."""

    def pass_on(record: logging.LogRecord) -> bool:
        relay.send(record.getMessage()[:LONGEST_WARNING])
        return False

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    log.addFilter(pass_on)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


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

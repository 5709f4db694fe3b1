"""Local processes that leave warnings and signals to their parent, and end when it does."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

LONGEST_WARNING = 1000  # characters that a pipe takes in one piece, among several writers
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

log = logging.getLogger("keepsight")


@contextmanager
def local_processes(count: int, **environment: str) -> Iterator[Any]:
    """A loky executor. The standard one would run the user's script again in each process."""
    import loky

    lifeline, held = Pipe(duplex=False)
    with lifeline, held, _relay() as relay:
        executor = loky.ProcessPoolExecutor(
            count,
            initializer=_follow_parent,
            initargs=(lifeline, relay),
            env=ONE_THREAD | environment,
        )
        try:
            yield executor
        except BaseException:
            executor.shutdown(kill_workers=True)
            raise
        executor.shutdown()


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
    def pass_on(record: logging.LogRecord) -> bool:
        relay.send(record.getMessage()[:LONGEST_WARNING])
        return False

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    for number in (signal.SIGINT, signal.SIGTERM):  # a terminal or `timeout` signals the group
        signal.signal(number, signal.SIG_IGN)
    log.addFilter(pass_on)
    threading.Thread(target=watch, daemon=True).start()

"""Doing independent steps at once. DuckDB, Arrow and NumPy let go of Python's lock while they work."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")
_WORKERS = min(os.cpu_count() or 1, 4)


def each(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """The results in order, or the first item's error."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        return list(pool.map(work, items))


def in_background(work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> Future[R]:
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, *args, **kwargs)
    pool.shutdown(wait=False)
    return future

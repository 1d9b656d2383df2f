"""Cutting work into blocks, and running the blocks on threads in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import chain, islice
from typing import Any

from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]

CACHE_CELLS = 65_536  # this many float64 values stay in a core's own cache
SEED = 1901_1933  # not 0 or 42: simulated data would share its random numbers


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """As many threads as BLAS may use, so that OMP_NUM_THREADS and threadpoolctl govern both."""
    if pools := _blas().info():
        return min(pool["num_threads"] for pool in pools)
    # threadpoolctl cannot see Apple's Accelerate.
    limits = (os.environ.get(f"{name}_THREADS", "") for name in ("OMP_NUM", "VECLIB_MAXIMUM"))
    counts = [int(first) for limit in limits if (first := limit.split(",")[0].strip()).isdigit()]
    return max(min([*counts, os.cpu_count() or 1]), 1)


def single_thread() -> AbstractContextManager[object]:
    """A context in which BLAS uses one thread."""
    return _blas().limit(limits=1)


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads, with only a few items in flight.

    A block per thread beats threads inside BLAS, because the centring and the type conversion
    around each product are then parallel too.
    """
    items = iter(items)
    head = list(islice(items, 2))
    threads = (threads or thread_count()) if len(head) > 1 else 1
    items = chain(head, items)
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with single_thread(), ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def run_all[Item](function: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Call `function` on every item, on threads, and discard the results."""
    deque(ordered_map(function, items), maxlen=0)


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def thread_shares(length: int, width: int) -> list[slice]:
    """Equal slices of `length` lines of `width` cells, one per thread."""
    if length * width < 8 * CACHE_CELLS:
        return [slice(0, length)]
    return slices(length, -(-length // thread_count()))


def cached_rows(width: int, at_least: int) -> int:
    """How many rows of this width fit in the processor's cache, but no fewer than `at_least`."""
    return max(at_least, CACHE_CELLS // width)

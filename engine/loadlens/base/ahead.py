"""Putting the other cores to work on what is needed next."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

THREADS = min(os.cpu_count() or 1, 4)


def map_ahead(work: Callable[[T], R], items: Sequence[T], threads: int = THREADS) -> Iterator[R]:
    """As `map`, with the next few results worked out in threads. It pays where `work` is mostly Arrow's or numpy's.

    With one thread, the items are worked strictly in turn.
    """
    if len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[R]] = deque()
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

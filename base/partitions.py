"""Work on row partitions, on all cores. Kernels release the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, TypeVar

from ontomine.base.progress import track

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    if chosen := os.environ.get("ONTOMINE_THREADS"):
        return max(1, int(chosen))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Results in order, with few enough in flight that memory does not follow the input."""
    threads = thread_count()
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class Partitions(Generic[T]):
    """Parts of a table, each loaded when it is worked on.

    A cluster runs the same calls, so `work` is a module-level function and its arguments pickle.
    """

    def __init__(self, loaders: Sequence[Callable[[], T]]) -> None:
        self.loaders = loaders

    @staticmethod
    def of(parts: Iterable[R]) -> "Partitions[R]":
        return Partitions([partial(_same, part) for part in parts])

    def __len__(self) -> int:
        return len(self.loaders)

    def __iter__(self) -> Iterator[T]:
        return self.map(_same)

    def __getitem__(self, number: int) -> T:
        return self.loaders[number]()

    def map(self, work: Callable[..., R], *arguments: Any, doing: str = "") -> Iterator[R]:
        """`work(part, *arguments)` for each part, in order. Only the results travel."""
        each = in_parallel if len(self) > 1 else map
        results = each(lambda load: work(load(), *arguments), self.loaders)
        return iter(track(results, doing, len(self)))

    def total(self, work: Callable[..., Any], *arguments: Any, doing: str = "") -> Any:
        """The sum of what `map` gives. On a cluster, only each worker's sum travels."""
        return sum(self.map(work, *arguments, doing=doing))

    def derive(self, work: Callable[..., R], *arguments: Any) -> "Partitions[R]":
        """The parts `work(part, *arguments)`, computed anew at each use."""
        return Partitions([partial(_apply, load, work, arguments) for load in self.loaders])

    def persist(self, doing: str = "") -> "Partitions[T]":
        """The same parts, computed once and held where they were computed."""
        return Partitions.of(self.map(_same, doing=doing))


def _same(part: T) -> T:
    return part


def _apply(load: Callable[[], T], work: Callable[..., R], arguments: tuple[Any, ...]) -> R:
    return work(load(), *arguments)

"""Partitions that live on the workers of a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import track

T = TypeVar("T")
R = TypeVar("R")
Step = tuple[Callable[..., Any], tuple[Any, ...]]

CONNECT_SECONDS = 10


class ClusterPartitions(Partitions[T]):
    """Each part is a task, so Dask computes it again if its worker is lost."""

    def __init__(self, client: Any, parts: Sequence[Any], steps: tuple[Step, ...] = ()) -> None:
        self.client, self.parts, self.steps = client, parts, steps
        super().__init__([partial(self._fetch, part) for part in parts])

    def map(self, work: Callable[..., R], *arguments: Any, doing: str = "") -> Iterator[R]:
        futures = self._submit(self.parts, (*self.steps, (work, arguments)))[::-1]
        results = (futures.pop().result() for _ in self.parts)  # each is freed once it is read
        return iter(track(results, doing, len(self)))

    def derive(self, work: Callable[..., R], *arguments: Any) -> Partitions[R]:
        return ClusterPartitions(self.client, self.parts, (*self.steps, (work, arguments)))

    def persist(self, doing: str = "") -> Partitions[T]:
        return ClusterPartitions(self.client, self._submit(self.parts, self.steps))

    def _fetch(self, part: Any) -> Any:
        return self._submit([part], self.steps)[0].result()

    def _submit(self, parts: Sequence[Any], steps: tuple[Step, ...]) -> list[Any]:
        # One task carries the steps, so that they cross the network once a worker, not once a part.
        shared = self.client.submit(_Steps, pickle.dumps(steps), pure=False)
        return [self.client.submit(_run, shared, part, pure=False) for part in parts]


class _Steps:
    def __init__(self, pickled: bytes) -> None:
        self.steps: tuple[Step, ...] = pickle.loads(pickled)

    def __sizeof__(self) -> int:
        return 1  # so that Dask moves the steps to the part, never the part to the steps


def _run(shared: _Steps, part: Any) -> Any:
    for work, arguments in shared.steps:
        part = work(part, *arguments)
    return part


def spread(parts: Sequence[T], scheduler: str) -> Partitions[T]:
    """Small parts, such as loaders, as partitions of the cluster at this address."""
    return ClusterPartitions(_client(scheduler), parts)


@cache
def _client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install ontomine with its extra, dask.") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        remedy = "Check the address, and that a scheduler and a worker are running."
        raise InputError(f"{str(error).rstrip('.')}. {remedy}", scheduler) from None
    return client

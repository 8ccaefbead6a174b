"""Partitions that live on the workers of a Dask cluster."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import track

T = TypeVar("T")
R = TypeVar("R")
Step = tuple[Callable[..., Any], tuple[Any, ...]]

CONNECT_SECONDS = 10
_OPENING: Step = (attrgetter("part"), ())  # of a part that a worker holds


class ClusterPartitions(Partitions[T]):
    """Each part is a task, so Dask computes it again if its worker is lost."""

    def __init__(self, client: Any, parts: Sequence[Any], steps: tuple[Step, ...] = ()) -> None:
        self.client, self.parts, self.steps = client, parts, steps
        super().__init__([partial(self._fetch, part) for part in parts])

    def map(self, work: Callable[..., R], *arguments: Any, doing: str = "") -> Iterator[R]:
        futures = self._submit(self.parts, (*self.steps, (work, arguments)))[::-1]
        results = (futures.pop().result() for _ in self.parts)  # each is freed once it is read
        return iter(track(results, doing, len(self)))

    def total(self, work: Callable[..., Any], *arguments: Any, doing: str = "") -> Any:
        futures = self._submit(self.parts, (*self.steps, (work, arguments)))
        by_worker = defaultdict(list)
        for future, worker in zip(futures, self._holders(futures, doing), strict=True):
            by_worker[worker].append(future)
        return sum(self.client.gather(self.client.map(sum, [*by_worker.values()], pure=False)))

    def derive(self, work: Callable[..., R], *arguments: Any) -> Partitions[R]:
        return ClusterPartitions(self.client, self.parts, (*self.steps, (work, arguments)))

    def persist(self, doing: str = "") -> Partitions[T]:
        held = self._submit(self.parts, (*self.steps, (_Held, ())))
        self._holders(held, doing)
        return ClusterPartitions(self.client, held, (_OPENING,))

    def _fetch(self, part: Any) -> Any:
        return self._submit([part], self.steps)[0].result()

    def _submit(self, parts: Sequence[Any], steps: tuple[Step, ...]) -> list[Any]:
        # One task carries the steps, so that they cross the network once a worker, not once a part.
        shared = self.client.submit(_Steps, pickle.dumps(steps), pure=False)
        submit = partial(self.client.submit, _run, shared, pure=False)
        if not self.steps or self.steps[0] is not _OPENING:
            return list(map(submit, parts))
        # Left to itself, Dask evens out its queues by moving parts, again at every pass.
        places = zip(parts, self._holders(parts), strict=True)
        return [submit(part, workers=at, allow_other_workers=bool(at)) for part, at in places]

    def _holders(self, futures: Sequence[Any], doing: str = "") -> list[str | None]:
        """The worker that has each result, once all are computed."""
        for future in track(futures, doing):
            future.exception()  # waits, and fetches nothing
        holders = self.client.who_has(futures)
        return [min(holders.get(future.key, ()), default=None) for future in futures]


class _Steps:
    def __init__(self, pickled: bytes) -> None:
        self.steps: tuple[Step, ...] = pickle.loads(pickled)

    def __sizeof__(self) -> int:
        return 1  # so that Dask moves the steps to the part, never the part to the steps


class _Held:
    """A part that knows its size. Dask would take it for a few bytes, and move it at will."""

    def __init__(self, part: Any) -> None:
        buffers: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(part, 5, buffer_callback=buffers.append)
        self.part, self.size = part, len(rest) + sum(each.raw().nbytes for each in buffers)

    def __sizeof__(self) -> int:
        return self.size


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

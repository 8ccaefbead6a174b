"""Reachability and components, for hierarchies and clause graphs alike."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


def reach(starts: Iterable[T], following: Callable[[T], Iterable[T] | None]) -> list[T]:
    """The starts and all that follows from them, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for item in found:
        for other in following(item) or ():
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


class Components(Generic[T]):
    """Union-find. An item that was never joined is its own component."""

    def __init__(self) -> None:
        self._parent: dict[T, T] = {}

    def find(self, item: T) -> T:
        root = item
        while root in self._parent:
            root = self._parent[root]
        while item != root:
            self._parent[item], item = root, self._parent[item]
        return root

    def join(self, items: Iterable[T]) -> None:
        roots = list(dict.fromkeys(map(self.find, items)))
        for root in roots[1:]:
            self._parent[root] = roots[0]

"""From a request to a worker."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from starlette.requests import Request

if TYPE_CHECKING:
    from ontomine.server.snapshot import Snapshot

T = TypeVar("T")


async def ask(request: Request, job: Callable[["Snapshot"], T]) -> T:
    """The job's result. If the client leaves first, the job is stopped. Read the body before."""
    answer: T = await request.app.state.pool.run(job, partial(_departure, request))
    return answer


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass

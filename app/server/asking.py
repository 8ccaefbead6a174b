"""From a request to a worker."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

if TYPE_CHECKING:
    from ontomine.server.snapshot import Snapshot

T = TypeVar("T")


async def ask(request: Request, job: Callable[["Snapshot"], T]) -> T:
    """The job's result. If the client leaves first, the job is stopped. Read the body before."""
    answer: asyncio.Task[T] = asyncio.create_task(request.app.state.pool.run(job))
    leaving = asyncio.create_task(_departure(request))
    try:
        await asyncio.wait([answer, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise HTTPException(400, "The client left.")
        return answer.result()
    finally:
        answer.cancel()
        leaving.cancel()


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass

"""The [store] section, and the addresses of endpoints."""

import typing
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from ontomine.base.settings import Count, Settings

USER, PASSWORD, TOKEN = (f"ONTOMINE_STORE_{name}" for name in ("USER", "PASSWORD", "TOKEN"))
GRAPH = "graph:"  # before the IRI of a graph in the [store]


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_remote(name: str | None) -> bool:
    return name is not None and (is_url(name) or name.startswith(GRAPH))


def checked_url(url: str) -> str:
    """No message repeats the URL, since it may hold a password."""
    authority, _, rest = url.partition("://")[2].partition("/")
    # A password with a slash in it ends the authority early.
    if "@" in authority or (":" in authority and "@" in rest.partition("?")[0]):
        raise ValueError(f"Take the user and password out of the URL. Set {USER} and {PASSWORD}.")
    try:
        parts = urlsplit(url)
        valid = is_url(url) and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise ValueError("This is no HTTP address. Write one like http://127.0.0.1:7878/query.")
    return url


Url = Annotated[str, AfterValidator(checked_url)]


class StoreSettings(Settings):
    query: Url
    update: Url | None = None  # only `publish` needs it
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]*$")] = ""  # for projects that share a store
    authentication: typing.Literal["basic", "digest"] = "basic"
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 120  # seconds of silence
    retries: Annotated[int, Field(ge=0, le=10)] = 3
    page_rows: Annotated[int, Field(ge=2)] | None = None  # by default, all that the store gives
    batch_triples: Count = 1_000  # Virtuoso compiles an update to SQL, which has a bounded length

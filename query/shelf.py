"""Arrays in a file that several processes map, so that memory holds only the parts in use."""

import mmap
import os
import pickle
from dataclasses import dataclass
from tempfile import gettempdir
from typing import Generic, TypeVar

from ontomine.base.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Shelved(Generic[T]):
    """A value without its arrays, which are in the file."""

    data: bytes
    spans: list[slice]

    def open(self, file: memoryview) -> T:
        value: T = pickle.loads(self.data, buffers=[file[span] for span in self.spans])
        return value


def shelve(value: T, file: int) -> Shelved[T]:
    arrays: list[pickle.PickleBuffer] = []
    shelved = Shelved[T](pickle.dumps(value, 5, buffer_callback=arrays.append), [])
    try:
        with os.fdopen(file, "ab", closefd=False) as end:
            for array in arrays:
                end.write(bytes(64 - end.tell() % 64))
                start = end.tell()
                shelved.spans.append(slice(start, start + end.write(array.raw())))
    except OSError as error:
        problem = f"The subscribers cannot be copied here ({error.strerror})."
        raise InputError(f"{problem} Set TMPDIR to a disk with room.", gettempdir()) from None
    return shelved


def mapped(file: int) -> memoryview:
    return memoryview(mmap.mmap(file, 0, access=mmap.ACCESS_READ))

"""What a project reads: files, remote graphs and Python objects. It notices when one changes."""

import io
import pickle
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from ontomine.base.digest import digest, file_digest
from ontomine.base.errors import InputError
from ontomine.base.partitions import in_parallel
from ontomine.store.files import Download
from ontomine.store.remote_settings import is_remote
from ontomine.workspace.settings import ProjectSettings, read_project_file

if TYPE_CHECKING:
    from ontomine.workspace.remote import RemoteInput


class Inputs:
    def __init__(self, definition: Path | Mapping[str, Any], folder: Path) -> None:
        self.folder = folder
        self.file = definition if isinstance(definition, Path) else None
        self.definition = definition
        self._given: dict[str, Any] = {}  # by the name that stands for each in the settings
        self._digests: dict[str, str] = {}
        self._remote: dict[str, RemoteInput] = {}
        self._stamps: dict[Path, object] = {}
        self._listings: dict[Path, tuple[Collection[str], set[Path]]] = {}

    @property
    def place(self) -> object:
        """What a message about the settings names."""
        return self.file or "Project(...)"

    @cached_property
    def settings(self) -> ProjectSettings:
        if self.file is None:
            return ProjectSettings.parse(self._named(self.definition, ""), self.place)
        self.watch([self.file])
        return ProjectSettings.parse(read_project_file(self.file), self.file)

    def _named(self, value: Any, key: str) -> Any:
        """The value with a name in the place of each frame, graph and ontology."""
        if isinstance(value, Mapping):
            return {k: self._named(v, f"{key}.{k}".lstrip(".")) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self._named(member, f"{key}[{n}]") for n, member in enumerate(value)]
        if value is None or isinstance(value, str | int | float | Path):
            return str(value) if isinstance(value, Path) else value
        self._given[f"<{key}>"] = value
        self._digests[f"<{key}>"] = _object_digest(value, key)
        return f"<{key}>"

    def given(self, name: str | None) -> Any:
        """The Python object or download that a name in the settings stands for, if any."""
        if name and is_remote(name) and name in self.settings.rdf_sources:
            from ontomine.workspace.remote import RemoteInput

            if name not in self._remote:
                self._remote[name] = RemoteInput(name, self.settings, self.place)
            return self._remote[name].download
        return self._given.get(name or "")

    def get(self, name: str) -> Any:
        """The object or the path that a name in the settings stands for."""
        given = self.given(name)
        return self.folder / Path(name).expanduser() if given is None else given

    def digest(self, *sources: Any) -> str:
        """Of the content of paths and given objects."""
        known = {id(value): self._digests[name] for name, value in self._given.items()}
        self.watch(source for source in sources if isinstance(source, Path))

        def one(source: Any) -> str:
            if isinstance(source, Path):
                return digest(source.name, file_digest(source))
            if isinstance(source, Download):
                return file_digest(source.file)
            return known.get(id(source)) or _object_digest(source, "")

        return digest(*in_parallel(one, sources))

    def watch(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._stamps.setdefault(path, _stamp(path))

    def watch_folders(self, folders: Iterable[Path], extensions: Collection[str]) -> None:
        for folder in folders:
            self._listings.setdefault(folder, (extensions, _listing(folder, extensions)))

    def changed(self) -> list[Path]:
        listings = self._listings.items()
        folders = [path for path, (kinds, files) in listings if _listing(path, kinds) != files]
        return [path for path, stamp in self._stamps.items() if _stamp(path) != stamp] + folders

    def unchanged(self) -> bool:
        same = (_object_digest(v, name) == self._digests[name] for name, v in self._given.items())
        remote = (each.unchanged() for each in self._remote.values())
        return not self.changed() and all(same) and all(remote)

    def check_steady(self) -> None:
        """A result from a file that changed halfway must not be saved under either content."""
        for path in self.changed():
            raise InputError("This changed while it was being read. Run the command again.", path)

    def protect(self, output: Path, options: Iterable[object]) -> None:
        named = (Path(o) for o in options if isinstance(o, str | Path) and len(str(o)) < 256)
        if output.resolve() in {path.resolve() for path in (*self._stamps, *named)}:
            raise InputError("This is an input, which -o would replace. Name another file.", output)


def _listing(folder: Path, extensions: Collection[str]) -> set[Path]:
    return {path for path in folder.glob("*") if path.suffix in extensions}


def _stamp(path: Path) -> object:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


class _Hasher(io.RawIOBase):
    def __init__(self) -> None:
        self.state = xxhash.xxh3_128()

    def write(self, data: Any) -> int:
        self.state.update(data)
        return memoryview(data).nbytes


def _object_digest(value: Any, key: str) -> str:
    if hasattr(value, "as_rdflib_graph") or hasattr(value, "imported_ontologies"):  # owlready2
        value = getattr(value, "world", value).as_rdflib_graph()
    if hasattr(value, "triples"):
        return digest(sorted(map(repr, value.triples((None, None, None)))))
    if not hasattr(value, "columns"):
        kinds = "a path, a pandas frame, an rdflib graph or an owlready2 ontology"
        raise InputError(f"{key}: give {kinds}, not a {type(value).__name__}.")
    hasher = _Hasher()
    pickler = pickle.Pickler(hasher, 5, buffer_callback=lambda data: not hasher.write(data.raw()))
    pickler.fast = True  # no memo, whose use would depend on reference counts
    pickler.dump(value)
    return hasher.state.hexdigest()

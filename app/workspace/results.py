"""The results folder: entries that are reused by content, and files that users read.

An entry is built under another name and renamed when whole, and never changes afterwards. The
manifest says which entry each visible file copies, and replacing it is the one step that commits.
"""

import json
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from ontomine.base.digest import digest, file_digest
from ontomine.base.errors import InputError
from ontomine.base.files import flush, replacing
from ontomine.base.progress import log

FORMAT = 1
SPARE_ENTRIES = 3  # of each kind, so that going back to an earlier setting is quick
_LAYERS = ("base", "store", "ontology", "cases", "shapes", "reasoning", "query", "mining",
           "recommending", "workspace", "workbench", "commands")  # fmt: skip


@dataclass(frozen=True)
class Published:
    """A visible file of the results folder."""

    source: str  # its original, under the entries folder
    digest: str
    basis: str  # of the inputs that it was computed from
    options: Mapping[str, Any] = field(default_factory=dict)
    replaces: str | None = None  # the digest of the copy before it, until that copy is gone


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.own = folder / ".ontomine"
        self.entries = self.own / "entries"
        self.manifest = self.own / "manifest.json"
        self._leases: dict[str, BaseFileLock] = {}

    def published(self) -> dict[str, Published]:
        if not self.manifest.exists():
            return {}
        try:
            saved = json.loads(self.manifest.read_text("utf-8"))
            if saved["format"] > FORMAT:
                raise InputError(
                    f"These results have format {saved['format']}, and this ontomine reads up to "
                    f"format {FORMAT}. Upgrade ontomine, or choose another folder with --results.",
                    self.folder,
                )
            return {name: Published(**file) for name, file in saved["files"].items()}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            remedy = f"Delete {self.own} to compute everything again."
            raise InputError(f"The file is damaged ({error}). {remedy}", self.manifest) from None

    def find(self, kind: str, key: str) -> Path | None:
        """The entry, if it was built before. It then stays for as long as this object does."""
        self.published()
        entry = self._entry(kind, key)
        return entry if self.holds(entry) else None

    def holds(self, entry: Path) -> bool:
        if not entry.exists():
            return False
        with self._lock():
            return entry.exists() and bool(self.lease(entry))

    def entry(self, kind: str, key: str, build: Callable[[Path], None]) -> Path:
        """The folder that `build` fills for this key, built only if it is not there yet."""
        if found := self.find(kind, key):
            return found
        entry, draft = self._entry(kind, key), self.entries / f"draft-{secrets.token_hex(8)}"
        with self._lock():
            draft.mkdir(parents=True)
            self.lease(draft)
        try:
            build(draft)
            for file in draft.rglob("*"):
                if file.is_file():
                    flush(file)
            with self._lock():
                if not entry.exists():  # else another run was quicker
                    draft.rename(entry)
                self.lease(entry)
                self._tidy()
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            self._leases.pop(draft.name).release()
        return entry

    def lease(self, entry: Path) -> Path:
        """Keep other processes from tidying the entry away. A lease ends with its process."""
        if entry.name not in self._leases:
            file = self.own / "leases" / f"{entry.name}.{secrets.token_hex(8)}"
            self._leases[entry.name] = FileLock(file, thread_local=False)
            self._leases[entry.name].acquire()
        entry.touch()
        return entry

    def publish(self, files: Mapping[str, tuple[Path, Mapping[str, Any]]], basis: str) -> None:
        """Show files of entries, each with its options, under these names: all or none."""
        with self._lock():
            manifest = self.published()
            for name, (source, options) in files.items():
                before = manifest.get(name)
                relative = source.relative_to(self.entries).as_posix()
                same = before is not None and before.source == relative
                content = before.digest if before and same else file_digest(source)
                manifest[name] = Published(relative, content, basis, options, self._shown(name))
                self._make_room(name, before, manifest[name])
            self._commit(manifest, files)

    def _commit(self, manifest: Mapping[str, Published], names: Mapping[str, object]) -> None:
        staging = self.own / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            for name in names:
                if manifest[name].replaces != manifest[name].digest:
                    flush(shutil.copyfile(self.entries / manifest[name].source, staging / name))
            files = {name: asdict(file) for name, file in sorted(manifest.items())}
            with replacing(self.manifest) as draft:
                draft.write_text(json.dumps({"format": FORMAT, "files": files}, indent=1), "utf-8")
            for copy in sorted(staging.iterdir()):
                copy.replace(self.folder / copy.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _shown(self, name: str) -> str | None:
        return file_digest(self.folder / name) if (self.folder / name).exists() else None

    def _make_room(self, name: str, before: Published | None, after: Published) -> None:
        """A file that we did not write, or that was edited since, is moved and never lost."""
        ours = (None, after.digest, *((before.digest, before.replaces) if before else ()))
        if after.replaces not in ours:
            shown = self.folder / name
            kept = shown.with_stem(f"{shown.stem}.yours-{str(after.replaces)[:8]}")
            with replacing(kept) as draft:
                shutil.copyfile(shown, draft)
            log.warning(f"{shown} was not as ontomine wrote it, so it is kept as {kept.name}.")

    def _tidy(self) -> None:
        needed = {file.source.partition("/")[0] for file in self.published().values()}
        for lease in (self.own / "leases").iterdir():
            try:
                FileLock(lease).acquire(blocking=False).lock.release()
                lease.unlink(missing_ok=True)
            except Timeout:
                needed.add(lease.stem)
        seen: dict[str, int] = defaultdict(int, draft=SPARE_ENTRIES)
        for entry in sorted(self.entries.iterdir(), key=lambda entry: -entry.stat().st_mtime_ns):
            kind = entry.name.rpartition("-")[0]
            seen[kind] += 1
            if seen[kind] > SPARE_ENTRIES and entry.name not in needed and entry.is_dir():
                # Renamed first, so that a kill cannot leave half an entry under its own name.
                shutil.rmtree(entry.rename(self.entries / f"draft-{secrets.token_hex(8)}"), True)

    def _entry(self, kind: str, key: str) -> Path:
        return self.entries / f"{kind}-{digest(key, _code())}"

    def _lock(self) -> BaseFileLock:
        (self.own / "leases").mkdir(parents=True, exist_ok=True)
        return FileLock(self.own / "lock")


@cache
def _code() -> str:
    """Another version of the program may compute something else from the same inputs."""
    folders = [Path(import_module(f"ontomine.{layer}").__path__[0]) for layer in _LAYERS]
    files = sorted(file for folder in folders for file in folder.rglob("*.*"))
    files = [file for file in files if "__pycache__" not in file.parts and file.is_file()]
    return digest([file_digest(file) for file in files])

"""The cache of alignments.

An entry is v1/KE/KEY, with the alignment's own text. It is renamed into place when it is whole.
"""
import contextlib
import fcntl
import os
import shutil
import tempfile
from pathlib import Path
from typing import List, NamedTuple

from searching import query_of


def entry_in(folder: Path, key: str) -> Path:
    return folder.absolute() / "v1" / key[:2] / key


def clear(output: Path) -> None:
    """An earlier output may be a link, and writing through it would change the cache."""
    output.parent.mkdir(parents=True, exist_ok=True)
    output.unlink(missing_ok=True)


class Cache(NamedTuple):
    folder: Path
    read_only_folders: List[Path]
    is_shared: bool
    gives_links: bool

    def take(self, key: str, sequence: str, output: Path) -> bool:
        """What is checked is the output, so that a copy cannot change after the check."""
        for entry in (entry_in(folder, key) for folder in (self.folder, *self.read_only_folders)):
            if os.access(entry, os.R_OK):
                clear(output)
                if self.gives_links:
                    output.symlink_to(entry)
                else:
                    shutil.copyfile(entry, output)
                if query_of(output) == sequence:
                    return True
                output.unlink()
        return False

    def store(self, key: str, alignment: Path, output: Path) -> None:
        """Copies the alignment into the cache, and moves it to the output."""
        entry = entry_in(self.folder, key)
        clear(output)
        try:
            self.publish(alignment, entry)
        except OSError as error:
            print(f"warning: the cache cannot take this alignment: {error}")
        else:
            if self.gives_links:
                output.symlink_to(entry)
                alignment.unlink()
                return
        alignment.replace(output)

    def publish(self, alignment: Path, entry: Path) -> None:
        entry.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=entry.parent, prefix=".draft-")
        try:
            with open(descriptor, "wb") as draft, alignment.open("rb") as source:
                shutil.copyfileobj(source, draft)
                draft.flush()
                os.fchmod(descriptor, 0o644 if self.is_shared else 0o600)
                os.fsync(descriptor)
            os.replace(name, entry)
        except OSError:
            os.unlink(name)
            raise

    def lock(self, key: str, held: contextlib.ExitStack, waits: bool) -> bool:
        """Locks an entry until `held` closes. Returns false if another run has the lock."""
        path = entry_in(self.folder, key).with_suffix(".lock")
        with contextlib.suppress(OSError):  # without locks, the worst is a search made twice
            path.parent.mkdir(parents=True, exist_ok=True)
            file = held.enter_context(path.open("w"))
            try:
                fcntl.flock(file, fcntl.LOCK_EX if waits else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                return False
        return True

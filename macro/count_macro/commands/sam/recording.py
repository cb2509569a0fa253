"""Which files an expansion read, and whether they have changed since."""

import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

from ...documents.files import DISK, MOST_BYTES, Files
from ...reporting.findings import InputError


class RecordedFiles(Files):
    """The disk, with a digest of each file that was read or looked for. One that was not there has None."""

    def __init__(self) -> None:
        self.digests: dict[str, str | None] = {}

    def is_file(self, path: str) -> bool:
        self._record(path)
        return super().is_file(path)

    def read_bytes(self, path: str, most_bytes: int = MOST_BYTES) -> bytes:
        self._record(path)
        return super().read_bytes(path, most_bytes)

    def _record(self, path: str) -> None:
        """The digest is taken before the file is used, so an edit in between shows as a change."""
        if path not in self.digests:
            self.digests[path] = digest_of(path)


def digest_of(path: str) -> str | None:
    with suppress(InputError):
        return sha256(DISK.read_bytes(path)).hexdigest() if os.path.isfile(path) else None
    return None


def changed_files(digests: Mapping[str, str | None]) -> list[str]:
    return [path for path, digest in digests.items() if digest_of(path) != digest]

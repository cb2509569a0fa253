"""Where local inputs are read from: the disk here, and a commit in `revision`."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from ..reporting.findings import Finding, InputError

STDIN = "<stdin>"
MOST_BYTES = 10_000_000


class GitError(OSError):
    """git failed, or is not installed. `strerror` says why."""


class Files:
    """The files on the disk. A path is absolute or starts from the current folder, and `-` is standard input."""

    is_disk = True

    def name(self, path: str) -> str:
        """What a message calls the file."""
        return STDIN if path == "-" else path

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def real_path(self, path: str) -> str:
        """The absolute path, with no symbolic link in it."""
        return os.path.realpath(path)

    def listing(self, folder: str) -> list[str]:
        """The path of every file under the folder, at any depth, but for those that git ignores."""
        try:
            listed = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            paths = {Path(folder, name) for name in os.fsdecode(listed).split("\0") if name}
        except GitError:  # It is in no repository.
            paths = set(Path(folder).rglob("*"))
        return sorted(str(path) for path in paths if path.is_file())

    def read_text(self, path: str, most_bytes: int = MOST_BYTES) -> str:
        return decode(self.read_bytes(path, most_bytes), self.name(path))

    def read_bytes(self, path: str, most_bytes: int = MOST_BYTES) -> bytes:
        try:
            data = self._start_of(path, most_bytes + 1)
        except OSError as error:
            cause = f"The file cannot be read: {error.strerror}."
            raise InputError(Finding(self.name(path), cause, "Check the path.")) from None
        if len(data) > most_bytes:
            cause = f"The file is over the limit of {most_bytes:,} bytes."
            raise InputError(Finding(self.name(path), cause, "Split it."))
        return data

    def _start_of(self, path: str, size: int) -> bytes:
        """The file, or at least `size` bytes of it. Raises `OSError`."""
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            data = bytearray()
            while len(data) < size and (piece := stream.read(65536)):  # One read would set aside all of `size`.
                data += piece
            return bytes(data)


DISK = Files()


def git(folder: str, *arguments: str) -> bytes:
    """What git prints when it is run in that folder."""
    # A hook is started with these set for its own repository, and git would then take any folder for the top.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    command = ["git", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    except OSError as error:
        raise GitError(error.errno, f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").partition("\n")[0]
        raise GitError(done.returncode, said.removeprefix("fatal: ").removesuffix("."))
    return done.stdout


def upwards(folder: Path) -> Iterator[Path]:
    """The folder and those above it, as far as the top of its repository, each as seen from the current folder."""
    start = Path(os.path.abspath(folder))
    for each in (start, *start.parents):
        yield Path(os.path.relpath(each)) if each.anchor == Path.cwd().anchor else each
        if os.path.exists(each / ".git"):
            return


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].decode(error.encoding, "replace").split("\n")
        cause = "The file is not UTF-8 or UTF-16 text."
        raise InputError(Finding(name, cause, "Save it as UTF-8.", len(lines), len(lines[-1]) + 1)) from None

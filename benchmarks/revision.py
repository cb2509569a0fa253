"""The Lambda round beside the same round at a git revision: the last release, or `BENCH_REVISION` if that is set."""

import io
import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from count_macro.handler import handler

from . import workloads
from .macro import ROUNDS, silence_the_log
from .timing import Figure, check, ratio
from .workloads import Json

_RELEASE = "1cb5635"
_Handler = Callable[[Json, None], Json]


def handler_at(revision: str, folder: Path) -> _Handler:
    """Imports that revision's package under another name, so that both can take turns in one process."""
    command = ["git", "archive", "--prefix=count_macro_then/", f"{revision}:macro/count_macro"]
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"Cannot read the revision {revision}: {done.stderr.decode().strip()}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    sys.path.append(str(folder))
    then: _Handler = import_module("count_macro_then.handler").handler
    return then


def compared(work: str, template: Json, then: _Handler, revision: str) -> Figure:
    event = json.dumps(workloads.event(template))

    def one_round(function: _Handler) -> str:
        return json.dumps(function(json.loads(event), None))

    check(one_round(handler) == one_round(then), work)
    return Figure(work, ratio(lambda: one_round(handler), lambda: one_round(then), 201), f"x {revision}", 1.05)


def figures() -> Iterator[Figure]:
    revision = os.environ.get("BENCH_REVISION", _RELEASE)
    with TemporaryDirectory() as folder:
        then = handler_at(revision, Path(folder))
        silence_the_log()
        for work, copies, plain, _ in ROUNDS:
            yield compared(work, workloads.looped(copies, plain), then, revision)

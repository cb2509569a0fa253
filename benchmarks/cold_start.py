"""What the bytecode that `count-macro install` adds is worth to a function's first call."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from count_macro.commands.install.package import add_bytecode, copy_function

from . import workloads
from .timing import Figure, check

_FIRST_CALL = f"""
import time
started = time.process_time()
from count_macro.handler import handler
reply = handler({workloads.event(workloads.looped(10))!r}, None)
print(reply["status"], time.process_time() - started)
"""


def _first_call_seconds(package: Path) -> float:
    """As on Lambda, the process sees no other package and cannot write bytecode."""
    command, environment = [sys.executable, "-S", "-B", "-c", _FIRST_CALL], os.environ | {"PYTHONPATH": str(package)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    status, seconds = done.stdout.split()[-2:]
    check(status == "success", "the first call")
    return float(seconds)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        plain, compiled = Path(folder, "plain"), Path(folder, "compiled")
        copy_function(plain)
        copy_function(compiled)
        add_bytecode(compiled, sys.executable)
        pairs = [(_first_call_seconds(compiled), _first_call_seconds(plain)) for _ in range(21)]
    fast, slow = (1000 * median(times) for times in zip(*pairs, strict=True))
    times = median(with_it / without for with_it, without in pairs)
    yield Figure("import and first call, with bytecode", times, "x without", 0.5, f"{fast:.0f} ms and {slow:.0f} ms")

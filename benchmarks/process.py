"""One call of the handler in a process of its own, under a memory cap. Run as a module, it is that process."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from .workloads import Json, event

_MEMORY_CAP = 1 << 30


class Call(NamedTuple):
    status: str
    message: str
    seconds: float
    megabytes: float


def call_alone(template: Json) -> Call:
    command, root = [sys.executable, "-m", __name__], Path(__file__).parent.parent
    text = json.dumps(event(template))
    done = subprocess.run(command, input=text, cwd=root, capture_output=True, text=True, check=True, timeout=120)
    return Call(*json.loads(done.stdout.splitlines()[-1]))


def _peak_megabytes() -> float:
    if sys.platform == "linux":  # There, getrusage would include the parent's memory.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    if sys.platform == "linux":  # macOS has no such cap.
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
    from count_macro.handler import handler

    started = time.process_time()
    reply = handler(json.load(sys.stdin), None)
    json.dumps(reply)
    print(
        json.dumps([reply["status"], reply.get("errorMessage", ""), time.process_time() - started, _peak_megabytes()])
    )

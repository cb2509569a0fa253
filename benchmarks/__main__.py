"""Prints every figure beside its target, and exits 1 if one is missed."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from typing import NamedTuple

import aws_lambda_powertools
from cfnlint.template import Template
from cfnlint.template.transforms._language_extensions import language_extension

import count_macro
from count_macro.handler import handler, logger

from . import workloads
from .timing import interleaved, peak_bytes
from .workloads import Json

_RAISED = count_macro.Limits(resources=10**6, template_bytes=10**9, items=10**7)
_TIMED_IMPORT = "import time; t = time.process_time(); {}; print(time.process_time() - t)"
_LOGGER = "from aws_lambda_powertools import Logger; Logger()"
_WHOLE_CALL = """
import json, sys, time
from count_macro.handler import handler
reply = handler(json.load(sys.stdin), None)
json.dumps(reply)
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(reply["status"], int(peak) / 1024, time.process_time())
"""


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    target: float
    note: str = ""


def check(is_right: bool, work: str) -> None:
    if not is_right:
        sys.exit(f"The result of {work} is wrong, so it was not timed.")


def lambda_round(work: str, copies: int, plain: int) -> Figure:
    event = json.dumps(workloads.event(workloads.looped(copies, plain)))
    peer_event = json.dumps(workloads.event(workloads.with_fn_for_each(copies, plain)))
    expected = workloads.expanded(copies, plain)
    reply = handler(json.loads(event), None)

    def floor() -> None:
        json.loads(event)
        json.dumps(reply)

    def peer() -> str:
        return json.dumps(language_extension(Template("", json.loads(peer_event)["fragment"], ["us-east-1"]))[1])

    check(reply["fragment"] == expected, work)
    check(json.loads(peer())["Resources"] == expected["Resources"], f"{work} in cfn-lint")
    ours = interleaved({"floor": floor, "macro": lambda: json.dumps(handler(json.loads(event), None))}, 201)
    theirs = interleaved({"floor": floor, "peer": peer}, 5)
    note = f"floor {ours['floor'] * 1000:.1f} ms; cfn-lint's Fn::ForEach {theirs['peer'] / theirs['floor']:.0f}x"
    return Figure(work, ours["macro"] / ours["floor"], "x floor", 2.0, note)


def growth(kind: str) -> Iterator[Figure]:
    make, ending = workloads.GROWTH[kind]
    texts = {size: json.dumps(make(size)) for size in (500, 5000)}

    def run(size: int) -> str:
        return json.dumps(count_macro.expand(json.loads(texts[size]), limits=_RAISED))

    for size in texts:
        last = list(json.loads(run(size))["Resources"].values())[-1]
        check(ending.format(size=size) in json.dumps(last), kind)
    # Ten small runs take turns with one large, so that both pay their share of garbage collection.
    times = interleaved({"small": lambda: [len(run(500)) for _ in range(10)], "large": lambda: run(5000)}, 15)
    yield Figure(f"ten times the {kind}: time", 10 * times["large"] / times["small"], "x", 12)
    yield Figure(f"ten times the {kind}: memory", peak_bytes(lambda: run(5000)) / peak_bytes(lambda: run(500)), "x", 12)


def python(code: str, *flags: str, stdin: str = "", path: str = "") -> list[str]:
    environment = os.environ | ({"PYTHONPATH": path} if path else {})
    command = [sys.executable, *flags, "-c", code]
    done = subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()[-1].split()


def cold_import(*, bytecode: bool) -> Figure:
    """Imports from a copy of what `sam build` packs, which has no bytecode and cannot write any."""
    with tempfile.TemporaryDirectory() as folder:
        for package in (count_macro, aws_lambda_powertools):
            source = Path(str(package.__file__)).parent
            shutil.copytree(source, Path(folder, source.name), ignore=shutil.ignore_patterns("__pycache__"))
        if bytecode:
            subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        codes = [_TIMED_IMPORT.format(code) for code in ("import count_macro.handler", _LOGGER)]
        pairs = [[float(python(code, "-B", path=folder)[0]) for code in codes] for _ in range(21)]
    ours, theirs = (median(samples) for samples in zip(*pairs, strict=True))
    work = f"importing the handler, {'with' if bytecode else 'without'} bytecode"
    return Figure(work, ours / theirs, "x Logger", 1.5, f"Logger {theirs * 1000:.0f} ms")


def memory(work: str, template: Json) -> Figure:
    status, megabytes, seconds = python(_WHOLE_CALL, stdin=json.dumps(workloads.event(template)))
    check(status == "success", work)
    return Figure(work, float(megabytes), "MB", 128, f"{float(seconds):.2f} s, start of Python included")


def figures() -> Iterator[Figure]:
    yield lambda_round("100 copies", 100, 0)
    yield lambda_round("499 copies", 499, 0)
    yield lambda_round("450 plain resources and a loop of 10", 10, 450)
    for kind in workloads.GROWTH:
        yield from growth(kind)
    yield cold_import(bytecode=False)
    yield cold_import(bytecode=True)
    if sys.platform == "linux":
        for work, template in workloads.LARGEST.items():
            yield memory(work, template())


def main() -> int:
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed, console = False, sys.stdout
    with open(os.devnull, "w") as log, redirect_stdout(log):
        logger.registered_handler.setStream(log)
        for work, value, unit, target, note in figures():
            missed |= value > target
            verdict = "MISSED" if value > target else "ok"
            print(f"{work:<48}{value:7.2f} {unit:<9} at most {target:<4} {verdict:<7}{note}", file=console, flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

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
from importlib import import_module
from logging import StreamHandler
from pathlib import Path
from statistics import median
from typing import NamedTuple, TextIO, cast

from cfnlint.template import Template
from cfnlint.template.transforms._language_extensions import language_extension

import count_macro
from count_macro.handler import handler, logger

from . import workloads
from .excesses import EXCESSES
from .process import call_alone
from .timing import peak_bytes, ratio
from .workloads import Json

_RAISED = count_macro.Limits(resources=10**6, template_bytes=10**9, items=10**7)
_TIMED_IMPORT = "import time; t = time.process_time(); {}; print(time.process_time() - t)"
_PACKED = ("count_macro", "aws_lambda_powertools", "jmespath", "typing_extensions")
_HANDLER = "import count_macro.handler"
_FIRST_CALL = f"{_HANDLER}; count_macro.handler.handler({workloads.event(workloads.looped(10))!r}, None)"
_LOGGER = "from aws_lambda_powertools import Logger; Logger()"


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
    ours = ratio(lambda: json.dumps(handler(json.loads(event), None)), floor, 201)
    return Figure(work, ours, "x floor", 2.0, f"cfn-lint's Fn::ForEach: {ratio(peer, floor, 5):.0f}")


def growth(kind: str) -> Iterator[Figure]:
    make, ending = workloads.GROWTH[kind]
    texts = {size: json.dumps(make(size)) for size in (500, 5000)}

    def run(size: int) -> str:
        return json.dumps(count_macro.expand(json.loads(texts[size]), limits=_RAISED))

    for size in texts:
        last = list(json.loads(run(size))["Resources"].values())[-1]
        check(ending.format(size=size) in json.dumps(last), kind)
    # Ten small runs take turns with one large, so that both pay their share of garbage collection.
    times = 10 * ratio(lambda: run(5000), lambda: [len(run(500)) for _ in range(10)], 15)
    yield Figure(f"ten times the {kind}: time", times, "x", 12)
    yield Figure(f"ten times the {kind}: memory", peak_bytes(lambda: run(5000)) / peak_bytes(lambda: run(500)), "x", 12)


def import_seconds(code: str, folder: str) -> float:
    command, environment = [sys.executable, "-B", "-c", _TIMED_IMPORT.format(code)], os.environ | {"PYTHONPATH": folder}
    return float(
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split()[-1]
    )


def cold_import(*, bytecode: bool) -> Figure:
    """Imports from a copy of what `sam build` packs, which has no bytecode and cannot write any."""
    with tempfile.TemporaryDirectory() as folder:
        for name in _PACKED:
            source = Path(str(import_module(name).__file__))
            if source.name == "__init__.py":
                shutil.copytree(source.parent, Path(folder, name), ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(source, folder)
        if bytecode:
            subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        times = median(import_seconds(_HANDLER, folder) / import_seconds(_LOGGER, folder) for _ in range(31))
        whole = median(import_seconds(_FIRST_CALL, folder) / import_seconds(_LOGGER, folder) for _ in range(15))
    work = f"importing the handler, {'with' if bytecode else 'without'} bytecode"
    return Figure(work, times, "x Logger", 1.5, f"with a first call of 10 copies: {whole:.2f}")


def memory(work: str, template: Json) -> Figure:
    call = call_alone(template)
    check(call.status == "success", work)
    return Figure(work, call.megabytes, "MB", 128, f"{call.seconds:.2f} s")


def slowest_refusal() -> Figure:
    calls = {work: call_alone(make()) for work, (make, _) in EXCESSES.items()}
    for work, call in calls.items():
        check(EXCESSES[work][1] in call.message, work)
    slowest = max(calls, key=lambda work: calls[work].seconds)
    return Figure(f"the slowest of {len(calls)} refusals", calls[slowest].seconds, "s", 2, slowest)


def figures() -> Iterator[Figure]:
    yield lambda_round("100 copies", 100, 0)
    yield lambda_round("499 copies", 499, 0)
    yield lambda_round("450 plain resources and a loop of 10", 10, 450)
    for kind in workloads.GROWTH:
        yield from growth(kind)
    yield cold_import(bytecode=False)
    yield cold_import(bytecode=True)
    for work, template in workloads.LARGEST.items():
        yield memory(work, template())
    yield slowest_refusal()


def main() -> int:
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed, console = False, sys.stdout
    with open(os.devnull, "w") as log, redirect_stdout(log):
        cast("StreamHandler[TextIO]", logger.registered_handler).setStream(log)
        for work, value, unit, target, note in figures():
            missed |= value > target
            verdict = "MISSED" if value > target else "ok"
            print(f"{work:<48}{value:7.2f} {unit:<9} at most {target:<4} {verdict:<7}{note}", file=console, flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

"""The macro itself: a Lambda round, growth with size, memory, and the time to refuse."""

import json
import sys
from collections.abc import Iterator
from logging import StreamHandler
from typing import TextIO, cast

from cfnlint.template import Template
from cfnlint.template.transforms._language_extensions import language_extension

import count_macro
from count_macro.handler import handler, logger

from . import ordinary, workloads
from .excesses import EXCESSES
from .process import call_alone
from .timing import Figure, check, milliseconds, peak_bytes, ratio, tenfold_ratio
from .workloads import Json

# What is timed, its copies and plain resources, and the most that it may take as a multiple of the floor.
ROUNDS = [
    ("100 copies", 100, 0, 2.1),
    ("499 copies", 499, 0, 1.6),
    ("450 plain resources and a loop of 10", 10, 450, 1.8),
]
_RAISED = count_macro.Limits(resources=10**6, template_bytes=10**9, items=10**7)
_GROWTH = workloads.GROWTH | ordinary.GROWTH


def lambda_round(work: str, copies: int, plain: int, target: float) -> Figure:
    event = json.dumps(workloads.event(workloads.looped(copies, plain)))
    peer_event = json.dumps(workloads.event(workloads.with_fn_for_each(copies, plain)))
    expected = workloads.expanded(copies, plain)
    reply = handler(json.loads(event), None)

    def ours() -> str:
        return json.dumps(handler(json.loads(event), None))

    def floor() -> None:
        json.loads(event)
        json.dumps(reply)

    def peer() -> str:
        return json.dumps(language_extension(Template("", json.loads(peer_event)["fragment"], ["us-east-1"]))[1])

    check(reply["fragment"] == expected, work)
    check(json.loads(peer())["Resources"] == expected["Resources"], f"{work} in cfn-lint")
    times = ratio(ours, floor, 201)
    note = f"{milliseconds(ours, 51):.0f} ms; cfn-lint's Fn::ForEach: {ratio(peer, floor, 5):.0f} x floor"
    return Figure(work, times, "x floor", target, note)


def growth(kind: str) -> Iterator[Figure]:
    make, ending = _GROWTH[kind]
    texts = {size: json.dumps(make(size)) for size in (500, 5000)}

    def run(size: int) -> str:
        return json.dumps(count_macro.expand(json.loads(texts[size]), limits=_RAISED))

    for size in texts:
        last = list(json.loads(run(size))["Resources"].values())[-1]
        check(ending.format(size=size) in json.dumps(last), kind)
    times = tenfold_ratio(lambda: run(5000), lambda: run(500), 15)
    yield Figure(f"ten times the {kind}: time", times, "x", 12)
    yield Figure(f"ten times the {kind}: memory", peak_bytes(lambda: run(5000)) / peak_bytes(lambda: run(500)), "x", 12)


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


def slowest_ordinary() -> Figure:
    calls = {work: call_alone(make()) for work, (make, _) in ordinary.ORDINARY.items()}
    for work, call in calls.items():
        check(call.status == "success", work)
    slowest = max(calls, key=lambda work: calls[work].seconds)
    # The function gets under a third of a core, for 60 seconds.
    return Figure(f"the slowest of {len(calls)} large templates", calls[slowest].seconds, "s", 16, slowest)


def silence_the_log() -> None:
    cast("StreamHandler[TextIO]", logger.registered_handler).setStream(sys.stdout)  # Which the runner throws away.


def figures() -> Iterator[Figure]:
    silence_the_log()
    for work, copies, plain, target in ROUNDS:
        yield lambda_round(work, copies, plain, target)
    for kind in _GROWTH:
        yield from growth(kind)
    for work, template in workloads.LARGEST.items():
        yield memory(work, template())
    yield slowest_ordinary()
    yield slowest_refusal()

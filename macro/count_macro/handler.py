"""The Lambda function: CloudFormation's event in, its reply out.

Templates and parameter values may be secret. Nothing from them is logged, error messages included.
"""

import os
import time
import traceback
from collections.abc import Sequence
from typing import Any, NamedTuple

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from .core.diagnostics import Diagnostic, ExpansionError, counted, shorten
from .core.limits import Limits
from .core.templates import section
from .engine.run import Run
from .engine.syntax.loops import MACRO_NAME
from .version import QUESTION, VERSION

_MOST_CHARACTERS = 1000
_SERVICE = os.environ.get("POWERTOOLS_SERVICE_NAME", MACRO_NAME)
_NAMESPACE = os.environ.get("POWERTOOLS_METRICS_NAMESPACE", MACRO_NAME)
_SHAPES: dict[str, tuple[type, str]] = {
    "requestId": (str, "text"),
    "fragment": (dict, "a mapping"),
    "templateParameterValues": (dict, "a mapping"),
    "transformId": (str, "text"),
    "region": (str, "text"),
    "accountId": (str, "text"),
}
_REQUIRED = ("requestId", "fragment")

logger = Logger(service=_SERVICE, location=None)
metrics = EphemeralMetrics(namespace=_NAMESPACE, service=_SERVICE)


class _Outcome(NamedTuple):
    """What came of one event. `facts` go into the log line."""

    name: str
    reply: dict[str, Any]
    facts: dict[str, Any]


def handler(event: Any, context: Any) -> dict[str, Any]:
    started = time.perf_counter()
    fields = event if isinstance(event, dict) else {}
    request_id = fields["requestId"] if isinstance(fields.get("requestId"), str) else ""
    outcome = _expand(event)
    facts = {"version": VERSION, "loops": 0, "copies": 0, "errors": 0} | outcome.facts
    _record(outcome.name, facts, request_id, round((time.perf_counter() - started) * 1000, 3))
    return {"requestId": request_id, "fragment": fields.get("fragment", {}), **outcome.reply}


def _expand(event: Any) -> _Outcome:
    try:
        _check(event)
        values = {**(event.get("templateParameterValues") or {})}
        values |= {"AWS::Region": event.get("region"), "AWS::AccountId": event.get("accountId")}
        macro_name = (event.get("transformId") or MACRO_NAME).rpartition("::")[2]
        run = Run(event["fragment"], values, macro_name, Limits(), handed=event.get("params"))
        fragment = run.expand()
        pins = os.environ.get("PIN_PARAMETERS", "true")
        if pins != "false":
            fragment = run.pinned(fragment)
        if QUESTION in section(fragment, "Metadata"):
            fragment = {**fragment, "Metadata": {QUESTION: {"Version": VERSION, "PinParameters": pins}}}
        facts = {"macro": shorten(macro_name), "loops": run.loop_count, "copies": run.copy_count}
        return _Outcome("success", {"status": "success", "fragment": fragment}, facts)
    except ExpansionError as error:
        reply = {"status": "failure", "errorMessage": error_message(error.diagnostics)}
        return _Outcome("failure", reply, {"errors": len(error.diagnostics)})
    except Exception as error:
        # An exception's own message may quote a value, so only its type and the lines of code are kept.
        frames = [
            f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)
        ]
        message = (
            f"CountMacro hit an internal error ({type(error).__name__} at {frames[-1]}), and nothing was changed. "
            "This is a bug: please report it, with the smallest template that shows it in `count-macro expand`."
        )
        facts = {"errors": 1, "exception_name": type(error).__name__, "frames": frames[-20:]}
        return _Outcome("bug", {"status": "failure", "errorMessage": message}, facts)


def _check(event: Any) -> None:
    fix = "Invoke this function as a CloudFormation macro; events/ has samples."
    if not isinstance(event, dict):
        raise ExpansionError([Diagnostic(("event",), "It must be a mapping with requestId and fragment.", fix)])
    faults = [
        Diagnostic(("event", key), f"It must be {description}.", fix)
        for key, (kind, description) in _SHAPES.items()
        if not isinstance(event.get(key), kind) and (key in _REQUIRED or event.get(key) is not None)
    ]
    if faults:
        raise ExpansionError(faults)


def error_message(diagnostics: Sequence[Diagnostic]) -> str:
    """As many errors as fit into CloudFormation's message, and the number of the others."""
    texts = [str(diagnostic) for diagnostic in diagnostics[:50]]
    for shown in range(len(texts), 0, -1):
        left = len(diagnostics) - shown
        ending = f" | ...and {counted(left, 'more error')}; `count-macro check` lists all." if left else ""
        message = " | ".join(texts[:shown])
        if len(message) + len(ending) <= _MOST_CHARACTERS:
            return message + ending
    return message[: _MOST_CHARACTERS - len(ending) - 3] + "..." + ending


def _record(outcome: str, facts: dict[str, Any], request_id: str, duration: float) -> None:
    log = {"success": logger.info, "failure": logger.warning, "bug": logger.error}[outcome]
    log("expansion", extra={"request_id": shorten(request_id), "outcome": outcome, "duration_ms": duration, **facts})
    metrics.add_metric("Expansions", MetricUnit.Count, 1)
    metrics.add_metric("Failures", MetricUnit.Count, int(outcome != "success"))
    metrics.add_metric("Copies", MetricUnit.Count, facts["copies"])
    metrics.add_metric("Duration", MetricUnit.Milliseconds, duration)
    metrics.flush_metrics()

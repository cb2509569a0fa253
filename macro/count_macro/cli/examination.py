"""Sends each probe to CloudFormation as a change set, judges what comes back, and cleans up."""

import json
import re
import signal
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import click

from ..changes.differences import differences
from ..engine.transforms import apply_macros
from ..engine.values import Json
from ..files.errors import Finding
from ..files.templates import parse_template
from .aws import Aws, AwsError
from .deployed import read_stage
from .probes import PROBES, Probe
from .reporting import report

_POLL_SECONDS, _MOST_SECONDS, _DELETE_TRIES = 0.5, 180, 4
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# The first match counts: a macro's own message may hold any words.
_FAILURES = {
    "different": re.compile(r"Transform \S+ failed with|malformed response from transform"),
    "not deployed": re.compile(r"No transform named"),
    "not allowed": re.compile(r"not authorized|Access ?Denied|lambda:InvokeFunction", re.IGNORECASE),
}


class Check(NamedTuple):
    name: str
    status: str
    detail: str = ""


class Examination:
    def __init__(self, aws: Aws, macro: str, account: str) -> None:
        self._aws, self._macro, self._account = aws, macro, account
        self._interrupted = False
        self.left_behind = False

    def run(self) -> list[Check]:
        checks: list[Check] = []
        with self._deferred_signals():
            for probe in PROBES:
                checks.append(self._check(probe))
                self._stop_if_interrupted()
                if checks[0].status != "ok":  # The others would only say the same.
                    break
        return checks

    @contextmanager
    def _deferred_signals(self) -> Iterator[None]:
        """Ctrl-C takes effect between calls, so it can neither hide a new stack nor cut its deletion short."""
        previous = {number: signal.signal(number, self._interrupt) for number in _SIGNALS}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True

    def _stop_if_interrupted(self) -> None:
        if self._interrupted:
            raise click.Abort

    def _check(self, probe: Probe) -> Check:
        text = probe.template.replace("MACRO", json.dumps(self._macro))
        values = {"AWS::Region": self._aws.region, "AWS::AccountId": self._account}
        try:
            values |= {name: self._aws.ssm_value(key) for name, key in probe.ssm.items()}
        except AwsError as error:
            return Check(probe.name, "not checked", error.message)
        expected = apply_macros(parse_template(text, probe.name).tree, values, macro_name=self._macro).template
        processed, reason = self._process(text)
        if processed is None:
            status = next((status for status, words in _FAILURES.items() if words.search(reason)), "failed")
            refused_ssm = probe.ssm and status != "different"
            return Check(probe.name, "not checked" if refused_ssm else status, reason)
        found = differences(_comparable(expected), _comparable(processed), lambda _: False, live=False)
        if paths := [".".join(map(str, difference.path)) for difference in found]:
            more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
            return Check(probe.name, "different", f"The results differ at {', '.join(paths[:3])}{more}.")
        return Check(probe.name, "ok")

    def _process(self, text: str) -> tuple[Json, str]:
        """The processed template, or None and the reason why CloudFormation made none."""
        name = f"count-macro-doctor-{uuid.uuid4().hex[:12]}"
        names, may_exist = {"StackName": name, "ChangeSetName": name}, True
        try:
            try:
                self._call("create_change_set", **names, ChangeSetType="CREATE", TemplateBody=text)
            except AwsError as error:
                may_exist = not error.code.startswith("AccessDenied")
                if error.code == "ValidationError" or "lambda:InvokeFunction" in error.message:
                    return None, error.message
                raise
            if (failure := self._failure(names)) is not None:
                return None, failure
            return read_stage(self._aws, name, "Processed", **names).tree, ""
        finally:
            self._clean_up(name, may_exist)

    def _failure(self, names: dict[str, str]) -> str | None:
        deadline = time.monotonic() + _MOST_SECONDS
        while time.monotonic() < deadline:
            self._stop_if_interrupted()
            found = self._call("describe_change_set", **names)
            if found["Status"] not in ("CREATE_PENDING", "CREATE_IN_PROGRESS"):
                return None if found["Status"] == "CREATE_COMPLETE" else str(found.get("StatusReason", found["Status"]))
            time.sleep(_POLL_SECONDS)
        return f"The change set was not ready after {_MOST_SECONDS} seconds."

    def _clean_up(self, name: str, may_exist: bool) -> None:
        """A change set of type CREATE comes with an empty stack, in REVIEW_IN_PROGRESS, that outlives it."""
        for tries_left in reversed(range(_DELETE_TRIES)):
            with suppress(AwsError):  # One that is still being made cannot be deleted, but goes with its stack.
                self._call("delete_change_set", StackName=name, ChangeSetName=name)
            try:
                self._call("delete_stack", StackName=name)
                return
            except AwsError as error:
                if not may_exist or "does not exist" in error.message:
                    return
                if not tries_left or error.code.startswith("AccessDenied"):
                    self.left_behind = True
                    command = f"aws cloudformation delete-stack --stack-name {name} --region {self._aws.region}"
                    report(Finding(f"<stack {name}>", f"This empty stack is left. {error.message}", f"Run: {command}"))
                    return
            time.sleep(4 * _POLL_SECONDS)

    def _call(self, operation: str, **arguments: object) -> Json:
        return self._aws.call("cloudformation", operation, **arguments)


def _comparable(template: Json) -> Json:
    """The sections that the macro writes, with numbers as text: CloudFormation may hand either back."""
    sections = {name: template.get(name) for name in ("Conditions", "Resources", "Outputs")}
    return json.loads(json.dumps(sections), parse_int=str)

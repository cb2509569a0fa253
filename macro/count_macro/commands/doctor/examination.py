"""Sends each probe to CloudFormation as a change set, which is judged, deleted and never executed."""

import json
import re
import signal
import time
import tomllib
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...analysis.differences import differing_paths
from ...aws.client import Aws, AwsError
from ...aws.stacks import read_stage
from ...core.values import Json
from ...documents.reader import parse_template
from ...engine.expansion import apply_macros
from ...engine.syntax.loops import COUNT, EXPLODE, MACRO_NAME
from ...reporting.findings import Finding, Interrupted, UsageError, gathering


class Probe(NamedTuple):
    """A template that tries one thing. See probes.toml."""

    name: str
    template: str
    ssm: Mapping[str, str] = {}


def _probes() -> list[Probe]:
    text = Path(__file__).with_name("probes.toml").read_text("utf-8")
    return [Probe(**entry) for entry in tomllib.loads(text)["probe"]]


_POLL_SECONDS, _MOST_SECONDS, _DELETE_TRIES = 0.5, 180, 4
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# The first match counts: a macro's own message may hold any words.
_FAILURES = {
    "different": re.compile(r"Transform \S+ failed with|malformed response from transform"),
    "not deployed": re.compile(r"No transform named"),
    "not allowed": re.compile(r"not authorized|Access ?Denied|lambda:InvokeFunction", re.IGNORECASE),
}
_VERDICTS = {
    "ok": "{macro} works in {place}.",
    "not deployed": "{macro} is not deployed in {place}. Run `sam build && sam deploy` there, or check --macro-name.",
    "not allowed": "{macro} is deployed in {place}, but may not be invoked. Allow lambda:InvokeFunction on it.",
    "different": "{macro} in {place} gives another result than this installation. Deploy the same version, "
    "and check that no other macro has the name.",
    "failed": "CloudFormation could not make a change set with {macro} in {place}.",
}


class Check(NamedTuple):
    """The outcome of one probe."""

    name: str
    status: str
    detail: str = ""


class Diagnosis(NamedTuple):
    """The outcome of all probes. `left_behind` tells of each empty stack that could not be deleted."""

    status: str
    message: str
    macro: str
    account: str
    region: str | None
    checks: list[Check]
    left_behind: list[Finding]

    def as_data(self) -> dict[str, Json]:
        data = {key: value for key, value in self._asdict().items() if key != "left_behind"}
        return data | {"checks": [check._asdict() for check in self.checks]}


def examine(aws: Aws, macro_name: str | None = None) -> Diagnosis:
    macro = macro_name or MACRO_NAME
    if macro in (COUNT, EXPLODE):
        raise UsageError(f"{macro} lacks the language that doctor checks. Give the macro's main name.")
    account = aws.account_id()
    with gathering() as left_behind:
        checks = _Examination(aws, macro, account, left_behind).run()
    status = next((check.status for check in checks if check.status not in ("ok", "not checked")), "ok")
    verdict = _VERDICTS[status].format(macro=macro, place=f"account {account}, {aws.region}")
    return Diagnosis(status, verdict, macro, account, aws.region, checks, left_behind)


class _Examination:
    def __init__(self, aws: Aws, macro: str, account: str, left_behind: list[Finding]) -> None:
        self._aws, self._macro, self._account = aws, macro, account
        self._interrupted = False
        self._left_behind = left_behind

    def run(self) -> list[Check]:
        checks: list[Check] = []
        with self._deferred_signals():
            for probe in _probes():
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
            raise Interrupted

    def _check(self, probe: Probe) -> Check:
        text = f"Transform: {json.dumps(self._macro)}\n{probe.template}"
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
        found = differing_paths(_written_sections(expected), _written_sections(processed))
        if paths := [".".join(map(str, path)) for path in found]:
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
                    command = f"aws cloudformation delete-stack --stack-name {name} --region {self._aws.region}"
                    cause = f"This empty stack is left. {error.message}"
                    self._left_behind.append(Finding(f"<stack {name}>", cause, f"Run: {command}"))
                    return
            time.sleep(4 * _POLL_SECONDS)

    def _call(self, operation: str, **arguments: object) -> Json:
        return self._aws.call("cloudformation", operation, **arguments)


def _written_sections(template: Json) -> Json:
    return {name: template.get(name) for name in ("Conditions", "Resources", "Outputs")}

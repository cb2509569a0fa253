"""Has CloudFormation process templates through change sets, which are deleted and never executed."""

import signal
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ...aws.client import Aws, AwsError
from ...aws.stacks import read_stage
from ...core.values import Json
from ...reporting.findings import Finding, Interrupted

_POLL_SECONDS = 0.5
_MOST_SECONDS = 180
_DELETE_TRIES = 4
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Processed(NamedTuple):
    """What CloudFormation made of a template. If `template` is None, `reason` has its words on why it made none.

    `was_judged` is false if the reason has nothing to do with the template, as when a call was throttled.
    """

    template: Json
    reason: str = ""
    was_judged: bool = True


class ChangeSets:
    """Makes change sets and cleans up after them. Each empty stack that it cannot delete goes into `left_behind`."""

    def __init__(self, aws: Aws, left_behind: list[Finding]) -> None:
        self._aws, self._left_behind = aws, left_behind
        self._interrupted = False

    def process(self, texts: Sequence[str]) -> list[Processed]:
        """Starts all before it waits for any, since each takes CloudFormation some seconds."""
        names: list[str] = []
        with self._deferred_signals():
            try:
                refusals = [self._start(text, names) for text in texts]
                deadline = time.monotonic() + _MOST_SECONDS
                return [refusal or self._result(name, deadline) for name, refusal in zip(names, refusals, strict=True)]
            finally:
                for name in names:
                    self._clean_up(name)

    @contextmanager
    def _deferred_signals(self) -> Iterator[None]:
        """Ctrl-C takes effect between calls, so it can neither hide a new stack nor cut its deletion short."""
        previous = {number: signal.signal(number, self._interrupt) for number in _SIGNALS}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
        self._stop_if_interrupted()

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True

    def _stop_if_interrupted(self) -> None:
        if self._interrupted:
            raise Interrupted

    def _start(self, text: str, names: list[str]) -> Processed | None:
        """Adds the stack's name to `names`. Returns the refusal, if CloudFormation gives one at once."""
        self._stop_if_interrupted()
        name = f"count-macro-doctor-{uuid.uuid4().hex[:12]}"
        names.append(name)
        try:
            self._call("create_change_set", name, ChangeSetName=name, ChangeSetType="CREATE", TemplateBody=text)
        except AwsError as error:
            if error.code == "ValidationError" or "lambda:InvokeFunction" in error.message:
                return Processed(None, error.message)
            if error.code.startswith("AccessDenied"):
                names.pop()  # No stack was made.
                raise
            return Processed(None, error.message, was_judged=False)
        return None

    def _result(self, name: str, deadline: float) -> Processed:
        while True:
            self._stop_if_interrupted()
            found = self._call("describe_change_set", name, ChangeSetName=name)
            if found["Status"] == "CREATE_COMPLETE":
                return Processed(read_stage(self._aws, name, "Processed", StackName=name, ChangeSetName=name).tree)
            if found["Status"] not in ("CREATE_PENDING", "CREATE_IN_PROGRESS"):
                return Processed(None, found.get("StatusReason", found["Status"]))
            if time.monotonic() > deadline:
                return Processed(None, f"The change set was not ready after {_MOST_SECONDS} seconds.", was_judged=False)
            time.sleep(_POLL_SECONDS)

    def _clean_up(self, name: str) -> None:
        """A change set of type CREATE comes with an empty stack, in REVIEW_IN_PROGRESS, that outlives it."""
        for tries_left in reversed(range(_DELETE_TRIES)):
            with suppress(AwsError):  # One that is still being made cannot be deleted, but goes with its stack.
                self._call("delete_change_set", name, ChangeSetName=name)
            try:
                self._call("delete_stack", name)
                return
            except AwsError as error:
                if "does not exist" in error.message:
                    return
                if not tries_left or error.code.startswith("AccessDenied"):
                    command = f"aws cloudformation delete-stack --stack-name {name} --region {self._aws.region}"
                    cause = f"This empty stack is left. {error.message}"
                    self._left_behind.append(Finding(f"<stack {name}>", cause, f"Run: {command}"))
                    return
            time.sleep(4 * _POLL_SECONDS)

    def _call(self, operation: str, stack: str, **arguments: object) -> Json:
        return self._aws.call("cloudformation", operation, StackName=stack, **arguments)

"""The macro protocol, the log line and the metrics."""

import json
import os
import subprocess
import sys

import pytest

from count_macro import handler as module
from count_macro.version import VERSION
from tests.support.cases import invoke

CALL = "import json, sys; from count_macro.handler import handler; handler(json.load(sys.stdin), None)"


def event(count="2", **changes):
    resources = {"Topic": {"Type": "AWS::SNS::Topic", "Count": {"Ref": "N"}, "Properties": {"TopicName": "private"}}}
    return {
        "requestId": "request-7",
        "transformId": "123456789012::CountMacro",
        "templateParameterValues": {"N": count},
        "fragment": {"Parameters": {"N": {"Type": "String"}}, "Resources": resources},
        **changes,
    }


def output(sent, code=CALL, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, input=json.dumps(sent), env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_one_log_line_and_the_metrics():
    line, metrics = output(event())
    facts = {key: line[key] for key in ("request_id", "outcome", "loops", "copies", "errors")}
    assert facts == {"request_id": "request-7", "outcome": "success", "loops": 1, "copies": 2, "errors": 0}
    assert line["version"] == VERSION
    assert line["duration_ms"] > 0
    assert [metrics[name] for name in ("Expansions", "Failures", "Copies")] == [[1], [0], [2]]
    assert metrics["_aws"]["CloudWatchMetrics"][0]["Namespace"] == "CountMacro"


def test_a_failure_is_counted_and_logs_nothing_of_the_template():
    line, metrics = output(event("not-a-number"))
    assert (line["outcome"], line["errors"], metrics["Failures"]) == ("failure", 1, [1])
    assert not any(text in json.dumps([line, metrics]) for text in ("not-a-number", "private", "Topic"))


def test_metrics_can_be_switched_off():
    (line,) = output(event(), POWERTOOLS_METRICS_DISABLED="true")
    assert line["outcome"] == "success"


def test_text_that_cannot_be_encoded_does_not_break_the_log():
    line, _ = output(event(requestId="\ud800", transformId="\ud800"))
    assert line["outcome"] == "success"


def test_the_handler_imports_nothing_of_the_command_line():
    code = f"{CALL}; print(json.dumps(sorted(name.split('.')[0] for name in sys.modules)))"
    assert {"boto3", "cfnlint", "yaml", "click"}.isdisjoint(output(event(), code)[-1])


@pytest.mark.parametrize(
    ("sent", "place"),
    [
        (None, "event:"),
        ([], "event:"),
        ({}, "event.requestId"),
        (event(fragment="text"), "event.fragment"),
        (event(templateParameterValues=[]), "event.templateParameterValues"),
        (event(region=1), "event.region"),
    ],
)
def test_a_malformed_event_is_a_failure_reply(sent, place):
    reply, _ = invoke(sent)
    assert reply["status"] == "failure"
    assert place in reply["errorMessage"]


def test_a_bug_is_a_failure_reply_that_quotes_no_value(monkeypatch):
    def broken(*_, **__):
        raise KeyError("hunter2")

    monkeypatch.setattr(module, "Run", broken)
    reply, log = invoke(event())
    assert (reply["requestId"], reply["status"]) == ("request-7", "failure")
    assert "KeyError" in reply["errorMessage"]
    assert json.loads(log)["outcome"] == "bug"
    assert "hunter2" not in reply["errorMessage"] + log


@pytest.mark.parametrize("name", ["Short", "Long" * 60])
def test_a_long_message_is_cut_and_counts_what_it_leaves_out(name):
    resources = {f"{name}{number}": {"Type": "T", "Count": "x" * 2000} for number in range(60)}
    message = invoke(event(fragment={"Resources": resources}))[0]["errorMessage"]
    assert len(message) <= 1000
    assert f"and {60 - message.count('.Count:')} more errors" in message

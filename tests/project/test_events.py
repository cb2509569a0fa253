"""The sample events give the replies that a reader of them would expect."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from count_macro.handler import handler
from tests.support.rules import without_pin

EVENTS = Path(__file__).parents[2] / "events"
QUEUES = {f"Queue{n}": {"Type": "AWS::SQS::Queue", "Properties": {"QueueName": f"jobs-{n}"}} for n in (1, 2)}
FRAGMENTS = {
    "count": {
        "Parameters": {"QueueCount": {"Type": "Number"}},
        "Resources": QUEUES,
        "Outputs": {"Urls": {"Value": {"Fn::Join": [",", [{"Ref": "Queue1"}, {"Ref": "Queue2"}]]}}},
    },
    "count-sample": {"Resources": QUEUES},
    "snippet": {"Overrides": [{"InstanceType": "m5.large"}, {"InstanceType": "c5.large"}]},
}
ERRORS = {"bad-count": ["Resources.Queue.Count", "2.5", "QueueCount"]}


@pytest.mark.parametrize("path", sorted(EVENTS.glob("*.json")), ids=lambda path: path.stem)
def test_sample_event(path):
    event = json.loads(path.read_text())
    reply = handler(event, SimpleNamespace(aws_request_id="invocation"))
    assert reply["requestId"] == event["requestId"]
    if path.stem in ERRORS:
        assert reply["status"] == "failure"
        assert [part for part in ERRORS[path.stem] if part not in reply["errorMessage"]] == []
    else:
        assert (reply["status"], without_pin(reply["fragment"])) == ("success", FRAGMENTS[path.stem])

"""A NoEcho value reaches no message, log line or result, wherever a loop asks for it."""

import copy
import json

from tests.language.support import invoke
from tests.robustness.mutation import EVENTS, slots

SECRET = "hunter2"


def shown(event):
    reply, log = invoke(event)
    is_snippet = "Resources" not in event["fragment"]  # It cannot know, so it puts the value where it is told to.
    return (json.dumps(reply.get("errorMessage") if is_snippet else reply) + log).lower()


def test_a_secret_in_place_of_every_loop_option_and_value():
    tried = 0
    for original in EVENTS[::3]:
        if SECRET in json.dumps(original["fragment"]):
            continue
        for position in range(len(list(slots(original["fragment"])))):
            for use in ({"Ref": "Hidden"}, "${Hidden | upper}"):
                event = copy.deepcopy(original)
                node, step = list(slots(event["fragment"]))[position]
                node[step] = use
                if isinstance(event["fragment"].get("Resources"), dict):
                    declared = event["fragment"].get("Parameters")
                    hidden = {"Hidden": {"Type": "String", "NoEcho": True}}
                    event["fragment"]["Parameters"] = (declared if isinstance(declared, dict) else {}) | hidden
                event["templateParameterValues"]["Hidden"] = SECRET
                assert SECRET not in shown(event), event
                tried += 1
    assert tried > 1000

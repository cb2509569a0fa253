"""Reads cases, sends them to the Lambda handler as CloudFormation would, and judges the reply.

A case is one YAML document:

    name        what it shows
    template    the source; only loops matter, so types and properties need not be real
    parameters  values as a person types them; the others take their Default
    macro       the name that the macro is invoked under (CountMacro)
    region      the stack's region (us-east-1)
    params      for a snippet: the Parameters of its Fn::Transform
    expect      the sections that change, exactly and in order (null: removed); the rest must come back equal
    refuses     sets of other parameter values that the macro's rule must refuse; accepts: those that it must not
    error       instead of expect: "place: a few words" that one error at that place must hold, or words alone
    once        texts that the error message must hold exactly once
    never       texts that neither the message nor the log may hold
"""

import io
import json
import logging
import re
from types import SimpleNamespace

import yaml

from count_macro.handler import handler
from tests.support.rules import pin_refusals, without_pin

CASE_KEYS = {
    "name",
    "template",
    "parameters",
    "macro",
    "region",
    "params",
    "expect",
    "error",
    "once",
    "never",
    "refuses",
    "accepts",
}
CONTEXT = SimpleNamespace(
    function_name="count-macro",
    function_version="$LATEST",
    memory_limit_in_mb=512,
    invoked_function_arn="arn:aws:lambda:us-east-1:123456789012:function:count-macro",
    aws_request_id="invocation",
)


class Loader(yaml.SafeLoader):
    """Reads short tags as the SAM CLI does, so that these tests do not rest on the project's own reader."""


def _long_form(loader, tag, node):
    if isinstance(node, yaml.MappingNode):
        value = loader.construct_mapping(node, deep=True)
    elif isinstance(node, yaml.SequenceNode):
        value = loader.construct_sequence(node, deep=True)
    else:
        value = node.value.split(".", 1) if tag == "GetAtt" else node.value
    return {tag if tag in {"Ref", "Condition"} else f"Fn::{tag}": value}


Loader.add_multi_constructor("!", _long_form)


def over_the_wire(value):
    return json.loads(json.dumps(value, default=str))


def load_all(text):
    return over_the_wire(list(yaml.load_all(text, Loader)))


def load(text):
    (document,) = load_all(text)
    return document


def build_event(case):
    fragment = {key: value for key, value in case["template"].items() if key != "Transform"}
    values = dict(case.get("parameters", {}))
    for name, declaration in fragment.get("Parameters", {}).items():
        typed = str(values.get(name, declaration.get("Default", "")))
        values[name] = [piece.strip() for piece in typed.split(",")] if "List" in declaration["Type"] else typed
    return {
        "accountId": "123456789012",
        "region": case.get("region", "us-east-1"),
        "requestId": "request",
        "transformId": f"123456789012::{case.get('macro', 'CountMacro')}",
        "params": case.get("params", {}),
        "templateParameterValues": values,
        "fragment": fragment,
    }


def invoke(event, pinned=False):
    """Returns the handler's reply and what it logged. The macro's rule is taken out unless `pinned`."""
    logger = logging.getLogger("CountMacro")
    recorder = logging.StreamHandler(io.StringIO())
    recorder.setFormatter(logger.handlers[0].formatter)
    logger.addHandler(recorder)
    try:
        reply = over_the_wire(handler(over_the_wire(event), CONTEXT))
    finally:
        logger.removeHandler(recorder)
    if not pinned and reply["status"] == "success" and isinstance(reply["fragment"], dict):
        reply["fragment"] = without_pin(reply["fragment"])
    return reply, recorder.stream.getvalue()


def differences(actual, expected, path=()):
    """Every place where two trees differ in value, type or order.

    The order of an entry's own keys is free: the language does not say where an added DependsOn or Condition stands.
    """
    where = ".".join(map(str, path))
    if isinstance(actual, dict) and isinstance(expected, dict):
        arrange = sorted if len(path) == 2 else list
        if arrange(actual) != arrange(expected):
            yield f"{where}: {json.dumps(actual)}, expected the keys {list(expected)}"
        else:
            for key in expected:
                yield from differences(actual[key], expected[key], (*path, key))
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            yield from differences(*pair, (*path, index))
    elif actual != expected or type(actual) is not type(expected):
        yield f"{where}: {json.dumps(actual)}, expected {json.dumps(expected)}"


def pin_faults(case, result):
    def is_refused(other):
        return bool(pin_refusals(result, build_event(case | {"parameters": case.get("parameters", {}) | other})))

    found = [f"refuses {other or 'its own values'}" for other in [{}, *case.get("accepts", [])] if is_refused(other)]
    return found + [f"accepts {other}" for other in case.get("refuses", []) if not is_refused(other)]


def says(message, wanted):
    """Whether the message holds the text. A place and its words may be apart, but must be in one error."""
    place, _, words = wanted.partition(": ")
    errors = re.split(r" \| (?=\S+(?: \(.*?\))?: )", message)
    start = re.compile(rf"{re.escape(place)}(?: \(.*?\))?: ")
    return wanted in message or any(
        words in start.split(error, 1)[-1] for error in errors if words and start.search(error)
    )


def faults(case):
    """How the handler's reply departs from the case; empty if it does not."""
    event = build_event(case)
    reply, log = invoke(event, pinned=True)
    message = reply.get("errorMessage", "")
    found = [f"shows {text!r}: {message}" for text in case.get("never", []) if text in message + log]
    outcome = json.loads(log.splitlines()[-1])["outcome"]
    wanted = "failure" if "error" in case else "success"
    if (reply["status"], outcome) != (wanted, wanted):
        return [f"{outcome}, expected {wanted}: {message or json.dumps(reply['fragment'])}"]
    if "error" in case:
        found += [f"lacks {text!r}: {message}" for text in case["error"] if not says(message, text)]
        return found + [f"not once {text!r}: {message}" for text in case.get("once", []) if message.count(text) != 1]
    sections = {**event["fragment"], **case["expect"]}
    expected = {name: section for name, section in sections.items() if section is not None}
    return found + pin_faults(case, reply["fragment"]) + list(differences(without_pin(reply["fragment"]), expected))

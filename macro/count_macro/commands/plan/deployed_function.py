"""Asks the deployed function to expand the plan's templates. A plan holds only if the deployment gets the same result.

Versions are not compared: old functions cannot tell theirs, and most templates mean the same to two versions.
"""

import json
from collections.abc import Iterable, Iterator

from ...analysis.differences import differing_paths
from ...analysis.nested.parts import Part
from ...aws.client import Aws, AwsError
from ...aws.macro_stack import DEFAULT_STACK_NAME, find_macro_stack
from ...core.diagnostics import ExpansionError, Path, shorten
from ...core.limits import DEFAULT_LIMITS
from ...core.parameters import as_declared, is_secret, value_text
from ...core.templates import section, transform_names
from ...core.values import Json, encode
from ...engine.expansion import Invocation
from ...engine.pins import RULE
from ...engine.run import Run
from ...engine.syntax.loops import COUNT, EXPLODE
from ...inputs.loader import Expanded
from ...reporting.findings import InputError
from ...version import VERSION

_STAND_IN = "1"  # For a value that is secret or not known. It serves as a number, as text and as a list.
_UPGRADE = (
    f"This command is {VERSION}, and `count-macro doctor` tells the deployed version. Upgrade the older of the two: "
    "the macro with `count-macro install`, or the command with `pipx upgrade count-macro`."
)


class _NotAsked(Exception):
    """Why the function's answer is not to be had."""


def ask_deployed_function(aws: Aws, parts: Iterable[Part], function: str | None) -> str:
    """Raises `InputError` at the first difference. `function` is the value of --macro-function.

    Returns a clause for the plan's first line if the function could not be asked, and otherwise "".
    """
    reasons: list[str] = []
    sent: set[str] = set()
    try:
        for part, invocation, event in _events(aws, parts):
            text = encode(event)
            if text in sent:
                continue
            sent.add(text)
            function = function or _find_function(aws, invocation.macro_name)
            ours = _own_answer(json.loads(text), invocation.macro_name)
            if ours is None:
                reasons.append(f"the loops of {part.document.name} need a NoEcho value")
            else:
                _compare(part, invocation, ours, _their_answer(aws, function, text))
    except _NotAsked as reason:
        reasons.insert(0, str(reason))
    return f"the deployed macro was not asked, since {reasons[0]}" if reasons else ""


def _events(aws: Aws, parts: Iterable[Part]) -> Iterator[tuple[Part, Invocation, Json]]:
    """Each event that CloudFormation would send in this deployment."""
    for part in parts:
        if part.expanded is None:
            continue
        for invocation in part.expanded.expansion.invocations:
            if invocation.path or invocation.macro_name in transform_names(part.document.tree):
                yield part, invocation, _event(aws, part, part.expanded, invocation)


def _event(aws: Aws, part: Part, expanded: Expanded, invocation: Invocation) -> Json:
    used = expanded.expansion.values_used
    known = expanded.values.offline() | {name: value_text(value) for name, value in used.items()}
    values = {}
    for name, declaration in part.document.section("Parameters").items():
        text = _STAND_IN if name in part.secrets or is_secret(declaration) else known.get(name, _STAND_IN)
        values[name] = as_declared(declaration, text)
    return {
        "requestId": "count-macro-plan",
        "transformId": f"{aws.account_id()}::{invocation.macro_name}",
        "accountId": used.get("AWS::AccountId") or aws.account_id(),
        "region": aws.region,
        "params": invocation.handed,
        "templateParameterValues": values,
        "fragment": invocation.fragment if invocation.path else _as_sent(invocation.fragment),
    }


def _as_sent(template: Json) -> Json:
    """Without `Transform`, as CloudFormation sends it, and without a secret `Default`."""
    fragment = {name: part for name, part in template.items() if name != "Transform"}
    declared = section(template, "Parameters")
    for name, declaration in declared.items():
        if is_secret(declaration) and "Default" in declaration:
            declared[name] = declaration | {"Default": _STAND_IN}
    return fragment | {"Parameters": declared} if declared else fragment


def _find_function(aws: Aws, macro_name: str) -> str:
    way_out = "give --macro-function"
    try:
        stack = find_macro_stack(aws, DEFAULT_STACK_NAME)
    except AwsError as error:
        raise _NotAsked(f"the stack {DEFAULT_STACK_NAME} cannot be read ({error.code}); {way_out}") from None
    if stack is None or "FunctionArn" not in stack.outputs:
        raise _NotAsked(f"no stack {DEFAULT_STACK_NAME} names its function; {way_out}")
    if macro_name not in (stack.outputs.get("MacroName"), COUNT, EXPLODE):
        raise _NotAsked(f"the stack {DEFAULT_STACK_NAME} does not hold {macro_name}; {way_out}")
    return stack.outputs["FunctionArn"]


def _own_answer(event: Json, macro_name: str) -> Json:
    """None if the stand-ins do not fit the loops."""
    values = event["templateParameterValues"] | {"AWS::Region": event["region"], "AWS::AccountId": event["accountId"]}
    try:
        result = Run(event["fragment"], values, macro_name, DEFAULT_LIMITS, handed=event["params"]).expand()
    except ExpansionError:
        return None
    return json.loads(encode(result))


def _their_answer(aws: Aws, function: str, event: str) -> dict[str, Json]:
    try:
        reply = aws.invoke(function, event)
    except AwsError as error:
        raise _NotAsked(f"its function cannot be called: {error.message.removesuffix('.')}") from None
    if not isinstance(reply, dict) or "status" not in reply:
        raise _NotAsked(f"{function} does not answer as a macro does")
    return reply


def _compare(part: Part, invocation: Invocation, ours: Json, reply: dict[str, Json]) -> None:
    if str(reply["status"]).lower() != "success":
        cause = f"The deployed macro refuses this template, which this command expands: {reply.get('errorMessage')}"
        raise InputError(part.finding(invocation.path, cause, _UPGRADE))
    ours, theirs = _without_pins(ours), _without_pins(reply.get("fragment"))
    paths = differing_paths(ours, theirs)
    if paths:
        place = (*invocation.path, *paths[0])
        where = ".".join(map(str, place))
        deployed = _shown(theirs, paths[0])
        local = _shown(ours, paths[0])
        cause = (
            "The deployed macro expands this template differently, so the plan would be wrong. "
            f"At {where} it gives {deployed}, and this command gives {local}."
        )
        raise InputError(part.finding(place, cause, _UPGRADE))


def _without_pins(result: Json) -> Json:
    """The rule changes no resource, and the function's stack may have it turned off."""
    if not isinstance(result, dict):
        return result
    rules = {name: rule for name, rule in section(result, "Rules").items() if not name.startswith(RULE)}
    return result | {"Rules": rules}


def _shown(tree: Json, path: Path) -> str:
    for key in path:
        tree = tree.get(key) if isinstance(tree, dict) else tree[key]
    return "nothing" if tree is None else shorten(encode(tree), 120)

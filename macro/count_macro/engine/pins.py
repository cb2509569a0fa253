"""Holds a result to the parameter values that shaped it.

CloudFormation can reuse a processed template with other values, and does not call the macro then. A macro may not
change `Parameters`, so it adds a rule. That must never refuse the values that were used, so it holds only the types
that a rule is known to see, with `Ref` and the rule functions.
"""

from collections.abc import Iterator, Mapping

from ..core.limits import MOST_OPERANDS
from ..core.parameters import REGIONAL, value_text, value_type
from ..core.templates import section
from ..core.values import Json, encode, json_size

RULE = "PinnedByCountMacro"
_HELD_TYPES = ("String", "Number", "CommaDelimitedList")
_FRAME_BYTES = 100  # The rule's name, and the keys around its assertions.


def with_rule(
    template: Json, used: Mapping[str, Json], given: Mapping[str, Json], most_bytes: int, size_bound: int | None = None
) -> Json:
    """The template with as much of the rule as fits into `most_bytes`. The input is not changed.

    `used` has the values that the macro read, and `given` has them as they were sent. `size_bound` is a size that the
    template is known not to exceed, which saves measuring it.
    """
    rules = template.get("Rules", {})
    assertions = list(_assertions(section(template, "Parameters"), used, given))
    if not assertions or not isinstance(rules, dict):
        return template
    room = most_bytes - _FRAME_BYTES
    if size_bound is None or size_bound + json_size(assertions) > room:
        assertions = _fitting(assertions, room - json_size(template))
    if not assertions:
        return template
    return {**template, "Rules": {**rules, _free_name(rules): {"Assertions": assertions}}}


def with_fixed_parameters(template: Json, used: Mapping[str, Json]) -> Json:
    """For a file that is deployed without the macro: each value that was used is the default, and the only choice.

    Call `with_rule` on the result, which holds the lists.
    """
    declarations = section(template, "Parameters")
    keeps_lists = "Fn::ValueOf" in encode(template.get("Rules"))  # That function needs a parameter's AWS type.
    fixed = {name: _fixed(name, declarations[name], used[name], keeps_lists) for name in declarations if name in used}
    return {**template, "Parameters": declarations | fixed} if fixed else template


def _fixed(name: str, declaration: Json, value: Json, keeps_lists: bool) -> dict[str, Json]:
    """The parameter gets a type that can be held: neither an SSM type nor a `List<...>` can."""
    kind = value_type(declaration).replace("List<String>", "CommaDelimitedList")
    is_typed_list = kind.startswith("List<")
    if is_typed_list and not keeps_lists:
        kind = "CommaDelimitedList"
    fixed = dict(declaration) if isinstance(declaration, dict) else {}
    if kind != fixed.get("Type"):  # Its constraints were written for the other type.
        fixed = {"Type": kind} | {key: text for key, text in fixed.items() if key == "Description"}
    fixed["Default"] = value_text(value) if isinstance(value, list) else value
    if not is_typed_list:
        fixed["AllowedValues"] = list(dict.fromkeys(value)) if isinstance(value, list) else [value]
        fixed["ConstraintDescription"] = (
            f"This template was expanded for {name}={fixed['Default']}. Expand its source again to change that."
        )
    return fixed


def _assertions(declarations: dict[str, Json], used: Mapping[str, Json], given: Mapping[str, Json]) -> Iterator[Json]:
    if any(name in used for name in REGIONAL):
        yield _assertion("AWS::Region", {"Fn::Equals": [{"Ref": "AWS::Region"}, given["AWS::Region"]]})
    lists = {}
    for name, value in used.items():
        declaration = section(declarations, name)
        if name != "AWS::AccountId" and declaration.get("Type") not in _HELD_TYPES:
            continue
        if declaration.get("Type") == "CommaDelimitedList":
            lists[name] = _spellings(value, [given.get(name), declaration.get("Default")])
        else:
            yield _assertion(name, {"Fn::Equals": [{"Ref": name}, value_text(value)]})
    for name, spellings in lists.items():  # Last, so that a long list leaves room for the others.
        for test in _list_tests(name, spellings):
            yield _assertion(name, test)


def _assertion(name: str, test: Json) -> Json:
    text = f"This template was expanded for another value of {name}. Send the source template again to change it."
    return {"Assert": test, "AssertDescription": text}


def _spellings(members: list[str], sources: list[Json]) -> dict[str, list[str]]:
    """The ways in which a rule may see each member. The macro gets them trimmed, and nothing shows that a rule does."""
    spellings = {member: [member, f" {member}"] for member in members}
    for source in sources:
        pieces = source.split(",") if isinstance(source, str) else source
        for piece in pieces if isinstance(pieces, list) else ():
            known = spellings.get(piece.strip()) if isinstance(piece, str) else None
            if known and piece not in known and len(known) < MOST_OPERANDS:
                known.append(piece)
    return spellings


def _list_tests(name: str, spellings: dict[str, list[str]]) -> Iterator[Json]:
    """No member is new, and none is missing. A blank one may be missing, since a rule may see a blank list as empty."""
    yield {"Fn::EachMemberIn": [{"Ref": name}, [text for texts in spellings.values() for text in texts]]}
    present = [
        {"Fn::Or": [{"Fn::Contains": [{"Ref": name}, text]} for text in texts]}
        for member, texts in spellings.items()
        if member
    ]
    for start in range(0, len(present), MOST_OPERANDS):
        group = present[start : start + MOST_OPERANDS]
        yield {"Fn::And": group} if len(group) > 1 else group[0]


def _fitting(assertions: list[Json], room: int) -> list[Json]:
    kept = []
    for assertion in assertions:
        size = json_size(assertion) + 1
        if size <= room:
            kept.append(assertion)
            room -= size
    return kept


def _free_name(rules: dict[str, Json]) -> str:
    """An earlier expansion's rule stays, since its copies still depend on those values."""
    name = RULE
    number = 1
    while name in rules:
        number += 1
        name = f"{RULE}{number}"
    return name

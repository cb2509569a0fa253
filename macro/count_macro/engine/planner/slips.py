"""Refuses text that was meant as a value. Taken as text, it would give one wrong copy in place of all the others."""

import re
from collections.abc import Iterator

from ...core.diagnostics import Fault, shorten
from ...core.placeholders import placeholders, tokenize
from ...core.templates import section, walk
from ...core.values import Json, function_name, is_record, ref_name
from ..context import Site
from ..syntax.expressions import heads, parse_or_none
from ..syntax.loops import DEFAULT_VARIABLE, uses_variable
from ..syntax.selectors import parse_reference

_QUOTED_TAG = re.compile(
    r"\s*(?:!|(?=Ref:\s)|Fn::)(Ref|GetAtt|Sub|Split|Join|Select|If|FindInMap|GetAZs|Cidr|ImportValue):?\s+(\S.*)",
    re.DOTALL,
)
_LONGEST_NAME = 300


def refuse_as_value(node: Json, site: Site) -> None:
    """For an option that takes one value, such as `Key`."""
    for text in _given_texts(node):
        if fault := _quoted_tag(text) or _bare_name(text, site) or _unknown_placeholder(text, site):
            raise site.report(fault)


def refuse_as_source(node: Json, site: Site) -> None:
    """For what is looped over."""
    refuse_as_value(node, site)
    for text in _given_texts(node):
        if fault := _bare_entry(text.strip(), site):
            raise site.report(fault)


def refuse_as_data(node: Json, site: Site) -> None:
    """For a value in `Let` or `Defaults`, which may be any word, a parameter's name included."""
    for text in _given_texts(node):
        if fault := _quoted_tag(text) or (_bare_name(text, site) if is_surely_variable(text, site) else None):
            raise site.report(fault)


def is_surely_variable(text: str, site: Site) -> bool:
    """Whether the text is `Each`, a field of it, or a fact of any variable: none of these is an ordinary word."""
    head = text.partition(".")[0]
    return site.names_variable(text) and (head == DEFAULT_VARIABLE or "::" in head)


def refuse_compared_names(function: str, operands: list[Json], site: Site) -> None:
    """A comparison with a name that has lost its `!Ref` is false for every item, and could drop them all."""
    varying = [node for node in operands if uses_variable(node, site.variables)]
    is_decided = site.eager or function == "Fn::Contains"
    is_constant = is_decided and not any(function_name(node) for _, node in walk(operands))
    # A parameter that is picked by a computed name can hold any word.
    compares_item = any("${" not in (ref_name(node) or "") and not _is_computed_ref(node) for node in varying)
    listed = [item for node in operands if isinstance(node, list) and (compares_item or is_constant) for item in node]
    for word in (text for node in (*operands, *listed) for text in _given_texts(node)):
        fault = (_quoted_tag(word) or _unknown_placeholder(word, site)) if site.eager else None
        if _names_variable(word, site) or ((is_constant or compares_item) and _bare_name(word, site)):
            name = shorten(word)
            other = f" For the word, compare with !Ref {DEFAULT_VARIABLE} == '{name}'." if varying else ""
            fault = Fault(f"{function} compares the word {name} itself.", f"Write !Ref {name}.{other}")
        if fault and not (varying and word in _written_texts(varying, site)):
            raise fault


def _is_computed_ref(node: Json) -> bool:
    return function_name(node) == "Ref" and not isinstance(node["Ref"], str)


def _written_texts(operands: list[Json], site: Site) -> Iterator[str]:
    """What the template spells out as an item in scope, or as a part of one other than a field's name."""
    sources = [level.source.options.get("In") for level in site.levels]
    data = [level.source.options.get(option) for level in site.levels for option in ("Let", "Defaults", "Key")]
    for source in sources:
        if isinstance(source, str):
            yield from map(str.strip, source.split(","))
        if isinstance(source, dict) and is_record(source):
            yield from map(str, source)
        declaration = section(site.parameters.declarations, ref_name(source) or "")
        for _, text in walk([declaration.get("Default"), declaration.get("AllowedValues")]):
            yield from map(str.strip, text.split(",")) if isinstance(text, str) else ()
    for tree in (*sources, *data, *operands):
        for path, node in walk(tree):
            site.budget.work(1)
            if function_name(node) == "Fn::FindInMap" and isinstance(keys := node["Fn::FindInMap"], list) and keys:
                yield from _mapping_texts(keys, site)
            elif isinstance(node, str) and not (path and path[-1] == "Ref" and _is_value(node, site)):
                yield from map(str.strip, node.split(","))


def _is_value(name: str, site: Site) -> bool:
    return name in site.parameters or site.names_variable(name)


def _mapping_texts(keys: list[Json], site: Site) -> Iterator[str]:
    mappings = site.evaluator.mappings
    is_named = isinstance(keys[0], str) and keys[0] in mappings
    for path, node in walk({keys[0]: mappings[keys[0]]} if is_named else mappings):
        site.budget.work(1)
        if len(path) == len(keys) + 1:  # The keys of what is looped over.
            yield str(path[-1])
        if isinstance(node, str):
            yield from map(str.strip, node.split(","))


def _given_texts(node: Json) -> Iterator[str]:
    """The written strings that the node gives as they are, or split."""
    match node:
        case str():
            yield node
        case {"Fn::If": [_, then, otherwise]}:
            yield from (*_given_texts(then), *_given_texts(otherwise))
        case {"Fn::Split": [_, text]}:
            yield from _given_texts(text)


def _quoted_tag(text: str) -> Fault | None:
    if not (tag := _QUOTED_TAG.fullmatch(text)):
        return None
    key = "Ref" if tag[1] == "Ref" else f"Fn::{tag[1]}"
    return Fault(
        f"This is the text {shorten(text)}, not a function.",
        f'Write !{tag[1]} {shorten(tag[2])} without quotes, or in JSON {{"{key}": ...}}.',
    )


def _bare_name(text: str, site: Site) -> Fault | None:
    name = text.strip()
    if name in site.parameters or _names_variable(name, site) or _is_expression(name, site):
        return Fault(f"This is the word {shorten(name)} itself, not its value.", f"Write !Ref {shorten(name)}.")
    return None


def _names_variable(text: str, site: Site) -> bool:
    """`Each` counts even where `As` has given the variable another name."""
    is_default = site.in_loop and re.match(rf"{DEFAULT_VARIABLE}(?:$|\.|::)", text) is not None
    uses_one = not site.variables.keys().isdisjoint(heads(text[:_LONGEST_NAME]))
    return is_default or site.names_variable(text) or (uses_one and _is_expression(text, site))


def _is_expression(text: str, site: Site) -> bool:
    """`Names | json` or `Each + 1`. Without a space or a bar, as in `Size-1`, it could be a word."""
    expression = parse_or_none(text) if len(text) < _LONGEST_NAME and re.search("[ |]", text) else None
    if expression is None or not expression.names:
        return False
    reads_json = any(call.filter == "json" for call in expression.calls)
    return reads_json or all(name.head in site.variables or name.head in site.parameters for name in expression.names)


def _unknown_placeholder(text: str, site: Site) -> Fault | None:
    for placeholder in placeholders(tokenize(text)):
        if placeholder.text == text[2:-1] and (fault := _bare_entry(placeholder.text, site)):
            return fault
        expression = parse_or_none(placeholder.text)
        names = [name.head for name in expression.names] if expression else []
        known = [*site.variables, *site.foreign, *site.pending]
        if names and not any(name in known or name in site.parameters for name in names):
            if names[0] == DEFAULT_VARIABLE or (expression and expression.calls):
                continue  # The compiler has the message for these.
            return Fault(
                f"There is no variable or parameter named {shorten(names[0])}, so ${{{shorten(placeholder.text)}}} "
                "would stay as text.",
                "Declare it under Parameters. For an item with that text, write it in a list.",
                (names[0], [*known, *site.parameters.declarations]),
            )
    return None


def _bare_entry(text: str, site: Site) -> Fault | None:
    """The name of a mapping, resource or condition."""
    reference, shown = parse_reference(text), shorten(text)
    resources, name = site.context.resources, reference.name
    if "," in text or (
        reference.rest and not re.fullmatch(r"(?:\.[A-Z]\w*)+", reference.rest) and name not in site.evaluator.mappings
    ):
        return None
    if name in site.evaluator.mappings and not reference.selectors and _is_in_mapping(text, site):
        fix = f"Write !FindInMap [{shown.replace('.', ', ')}]."
    elif name in resources.loops:
        selected = shown if reference.selectors else shorten(f"{name}(*){reference.rest}")
        fix = f"Write ForEach: {{Like: {shorten(name)}}}, or !{'GetAtt' if reference.rest else 'Ref'} {selected}."
    elif name in resources.entries and not reference.selectors:
        fix = f"Write [!{'GetAtt' if reference.rest else 'Ref'} {shown}]."
    elif text in site.context.conditions.entries:
        fix = f"For one copy or none, write Count: !If [{shown}, 1, 0]."
    else:
        return None
    return Fault(
        f"This is the word {shown} itself, not its value.", f"{fix} For that word as an item, write [{shown}]."
    )


def _is_in_mapping(text: str, site: Site) -> bool:
    """`Teams` or `Teams.web`, but not a host name that starts so."""
    name, _, key = text.partition(".")
    mapping = site.evaluator.mappings[name]
    return not key or (isinstance(mapping, dict) and key.partition(".")[0] in map(str, mapping))

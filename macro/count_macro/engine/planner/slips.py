"""Refuses text that was meant as a value. Taken as text, it would give one wrong copy in place of all the others.

Each test here goes by exact syntax or an exact name. What is only like a name is left to `check`.
"""

import re
from collections.abc import Iterator

from ...core.diagnostics import Fault, shorten
from ...core.placeholders import placeholders, tokenize
from ...core.templates import strings, walk
from ...core.values import Json, function_name
from ..context import Site
from ..syntax.expressions import parse_or_none
from ..syntax.loops import DEFAULT_VARIABLE, uses_variable
from ..syntax.selectors import parse_reference

_QUOTED_TAG = re.compile(
    r"\s*(?:!|(?=Ref:\s)|Fn::)(Ref|GetAtt|Sub|Split|Join|Select|If|FindInMap|GetAZs|Cidr|ImportValue):?\s+(\S.*)",
    re.DOTALL,
)
_LONGEST_EXPRESSION = 300


def refuse_as_value(node: Json, site: Site) -> None:
    """For an option that takes one value, such as `Key`."""
    for text in _given_texts(node):
        if fault := _quoted_tag(text) or _bare_name(text, site) or _unknown_placeholder(text, site):
            raise site.report(fault)


def refuse_as_source(node: Json, site: Site) -> None:
    """For what is looped over. One written word is no list, whatever it was meant to name."""
    refuse_as_value(node, site)
    for text in _given_texts(node, or_split=False):
        if text.strip() and "," not in text and "${" not in text:
            raise site.report(_one_word(text.strip(), site))


def refuse_as_data(node: Json, site: Site) -> None:
    """For a value in `Let` or `Defaults`, which may be any word, a parameter's name included."""
    for text in _given_texts(node):
        if fault := _quoted_tag(text):
            raise site.report(fault)
        if is_surely_variable(text, site):
            raise site.report(_needs_ref(text))


def refuse_as_test(node: Json, site: Site) -> None:
    """For `Where`. Comparing written text with written text keeps every item or none."""
    for _, part in walk(node):
        function = function_name(part)
        if function in ("Fn::Equals", "Fn::Contains") and _is_written(part[function]):
            fault = Fault(
                f"{function} compares written text with written text, which gives the same for every item.",
                f"Write !Ref before the variable or parameter, as in !Ref {site.levels[-1].variable}.Field.",
            )
            raise site.report(fault)


def refuse_compared_names(function: str, operands: list[Json], site: Site) -> None:
    """A comparison with a name that has lost its `!Ref` is false for every item, and could drop them all."""
    is_decided = site.mode.eager or function == "Fn::Contains"
    is_ours = uses_variable(operands, site.variables) or (is_decided and _is_written(operands))
    listed = [item for node in operands if is_ours and isinstance(node, list) for item in node]
    for word in (text for node in (*operands, *listed) for text in _given_texts(node)):
        if _names_variable(word, site) or (is_ours and _bare_name(word, site)):
            name = shorten(word)
            fix = f"Write !Ref {name}. For the word, write !Ref {DEFAULT_VARIABLE} == '{name}'."
            raise Fault(f"{function} compares the word {name} itself.", fix)
        if not site.mode.eager:
            continue
        if fault := _quoted_tag(word) or _unknown_placeholder(word, site):
            raise fault


def is_surely_variable(text: str, site: Site) -> bool:
    """Whether the text is `Each`, a field of it, or a fact of any variable: none of these is an ordinary word."""
    head = text.partition(".")[0]
    return site.names_variable(text) and (head == DEFAULT_VARIABLE or "::" in head)


def _is_written(node: Json) -> bool:
    """Whether a node has no placeholder in it, and no loop or function but an `Fn::Sub` with nothing to fill in."""
    has_mapping = any(isinstance(part, dict) and function_name(part) != "Fn::Sub" for _, part in walk(node))
    return not has_mapping and not any("${" in text for text in strings(node))


def _given_texts(node: Json, *, or_split: bool = True) -> Iterator[str]:
    """The written strings that the node gives as they are, or split."""
    match node:
        case str():
            yield node
        case {"Fn::Sub": str(text)} if "${" not in text:
            yield text
        case {"Fn::If": [_, then, otherwise]}:
            yield from _given_texts(then, or_split=or_split)
            yield from _given_texts(otherwise, or_split=or_split)
        case {"Fn::Split": [_, text]} if or_split:
            yield from _given_texts(text)


def _quoted_tag(text: str) -> Fault | None:
    tag = _QUOTED_TAG.fullmatch(text)
    if tag is None:
        return None
    key = "Ref" if tag[1] == "Ref" else f"Fn::{tag[1]}"
    return Fault(
        f"This is the text {shorten(text)}, not a function.",
        f'Write !{tag[1]} {shorten(tag[2])} without quotes, or in JSON {{"{key}": ...}}.',
    )


def _bare_name(text: str, site: Site) -> Fault | None:
    name = text.strip()
    if site.is_global(name) or _names_variable(name, site) or _names_in_expression(name, site):
        return _needs_ref(name)
    return None


def _needs_ref(name: str) -> Fault:
    return Fault(f"This is the word {shorten(name)} itself, not its value.", f"Write !Ref {shorten(name)}.")


def _names_variable(text: str, site: Site) -> bool:
    """`Each` counts even where `As` has given the variable another name."""
    if site.names_variable(text) or (site.mode.in_loop and re.match(rf"{DEFAULT_VARIABLE}(?:$|\.|::)", text)):
        return True
    return any(name in site.variables for name in _names_in_expression(text, site))


def _names_in_expression(text: str, site: Site) -> list[str]:
    """The names in `Names | json` or `Each + 1`, if all exist. Without a space or bar, `Size-1` could be a word."""
    if len(text) > _LONGEST_EXPRESSION or not (" " in text or "|" in text):
        return []
    expression = parse_or_none(text)
    names = [name.head for name in expression.names] if expression else []
    return names if all(name in site.variables or site.is_global(name) for name in names) else []


def _unknown_placeholder(text: str, site: Site) -> Fault | None:
    known = [*site.variables, *site.bindings.foreign, *site.bindings.pending]
    for placeholder in placeholders(tokenize(text)):
        expression = parse_or_none(placeholder.text)
        if expression is None or expression.calls:  # The compiler refuses a filter on an unknown name.
            continue
        names = [name.head for name in expression.names]
        if names and not any(name in known or site.is_global(name) or name == DEFAULT_VARIABLE for name in names):
            return Fault(
                f"There is no variable or parameter named {shorten(names[0])}, "
                f"so ${{{shorten(placeholder.text)}}} would stay as text.",
                "Declare it under Parameters. For an item with that text, write it in a list.",
                (names[0], [*known, *site.global_names]),
            )
    return None


def _one_word(text: str, site: Site) -> Fault:
    word = shorten(text)
    name = parse_reference(text).name
    if name in site.context.loops:
        fix = f"To follow that loop, write ForEach: {{Like: {shorten(name)}}}."
    elif name in site.context.resources.loops:
        fix = f"To follow that loop, write ForEach: {{Like: {shorten(name)}}}, or !Ref {shorten(name)}(*)."
    elif name in site.evaluator.mappings:
        fix = f"For the mapping, write !FindInMap [{word.replace('.', ', ')}]."
    else:
        fix = "Write a list, or !Ref and the name of a parameter."
    near = (text, site.global_names)
    return Fault(f"This is the one word {word}, not a list.", f"{fix} For that one item, write [{word}].", near)

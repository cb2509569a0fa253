"""Resolved values: text, lists, mappings, None for absent, and symbols for what only CloudFormation knows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from ..core.templates import walk
from ..core.values import Json, as_list


class Reference(NamedTuple):
    """A value that a resource gives: one of its attributes or, where `attribute` is empty, its `Ref`."""

    resource: str
    attribute: str


class Choice(NamedTuple):
    """The values among which an unknown condition or key selects, by what the `selector` may come to."""

    selector: "Symbol"
    cases: dict[str, Json]


@dataclass(frozen=True)
class Symbol:
    """An unknown value. Equal symbols are equal values unless a resource in `references` changes.

    `parts` is set for text that is partly known. `exact` says that every reference shows in the value, and `optional`
    that it may turn out to be `AWS::NoValue`. `choice` is set for an undecided `Fn::If` or `Fn::FindInMap`.
    """

    digest: str
    references: frozenset[Reference] = frozenset()
    parts: "tuple[str | Symbol, ...]" = ()
    exact: bool = False
    optional: bool = False
    choice: Choice | None = field(default=None, compare=False, repr=False)


def unknown(*expression: Json) -> Symbol:
    text = json.dumps(expression, sort_keys=True, default=lambda symbol: {"Fn::Symbol": symbol.digest})
    return Symbol(sha256(text.encode()).hexdigest(), references_in(list(expression)))


def reference(resource: str, attribute: str = "") -> Symbol:
    return Symbol(f"{resource}.{attribute}", frozenset([Reference(resource, attribute)]), exact=True)


def chosen(selector: Symbol, cases: dict[str, Json]) -> Json:
    """One of several values. If they are all the same, it does not matter which."""
    values = list(cases.values())
    if len(values) > 1 and all(value == values[0] for value in values):
        return values[0]
    whole = unknown("choice", selector, cases)
    return Symbol(
        whole.digest, whole.references, optional=any(map(may_be_absent, values)), choice=Choice(selector, cases)
    )


def choice_of(value: Json) -> Choice | None:
    return value.choice if isinstance(value, Symbol) else None


def paired_cases(old: Json, new: Json) -> list[tuple[Json, Json]]:
    """The old and the new value in each case that may hold. Empty if there are no cases to tell apart."""
    before, after = choice_of(old), choice_of(new)
    if before and after and before.selector == after.selector:
        if before.selector.references:  # The update may change which case holds.
            return []
        # A case that only the new side has is not the one that was deployed.
        return [(value, after.cases.get(label, unknown("gone", label))) for label, value in before.cases.items()]
    if before:
        return [(value, new) for value in before.cases.values()]
    return [(old, value) for value in after.cases.values()] if after else []


def may_be_absent(value: Json) -> bool:
    return value is None or (isinstance(value, Symbol) and value.optional)


def parts_of(value: Json) -> tuple[Json, ...]:
    """The known and unknown parts of a text. Any other value is its own only part."""
    return value.parts if isinstance(value, Symbol) and value.parts else (value,)


def items_of(value: Json) -> list[Json]:
    """The items of a list. An absent value has none, and any other, such as an unknown list, is its own only item."""
    return [] if value is None else as_list(value)


def joined(pieces: Iterable[Json]) -> str | Symbol:
    """The pieces as one text, in a form that is the same for `Fn::Sub`, `Fn::Join` and plain text."""
    parts: list[str | Symbol] = []
    for piece in pieces:
        text = piece if isinstance(piece, str | Symbol) else unknown(piece)
        for part in parts_of(text):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part:
                parts.append(part)
    if len(parts) <= 1:
        return parts[0] if parts else ""
    whole = unknown("text", parts)
    exact = all(isinstance(part, str) or part.exact or not part.references for part in parts)
    return Symbol(whole.digest, whole.references, tuple(parts), exact)


def split(delimiter: str, text: Symbol, *, strip: bool = False) -> Json:
    """The members of a text, if all that is unknown in it are IDs, which hold no comma. Otherwise a symbol."""
    members: list[list[str | Symbol]] = [[]]
    for part in parts_of(text):
        if isinstance(part, str):
            first, *others = part.split(delimiter)
            members[-1].append(first)
            members += [[other] for other in others]
        elif delimiter == "," and text.parts and is_id(part):
            members[-1].append(part)
        else:
            return unknown("Fn::Split", [delimiter, text])
    if strip:
        for member in members:
            if isinstance(member[0], str):
                member[0] = member[0].lstrip()
            if isinstance(member[-1], str):
                member[-1] = member[-1].rstrip()
    return [joined(member) for member in members]


def is_id(value: Symbol) -> bool:
    """Whether it is just a resource's `Ref`, ARN or ID."""
    if not value.exact or value.parts:
        return False
    return all(found.attribute == "" or found.attribute.endswith(("Arn", "Id")) for found in value.references)


def references_in(value: Json) -> frozenset[Reference]:
    return frozenset(found for _, node in walk(value) if isinstance(node, Symbol) for found in node.references)

"""Resolved values: text, lists, mappings, None for absent, and symbols for what only CloudFormation knows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from ..engine.values import Json
from .trees import walk


class Reference(NamedTuple):
    """`attribute` is empty for a `Ref`."""

    resource: str
    attribute: str


@dataclass(frozen=True)
class Symbol:
    """An unknown value. Equal symbols are equal values unless a resource in `references` changes.

    `parts` is set for text that is partly known. `exact` says that every reference shows in the value.
    """

    digest: str
    references: frozenset[Reference] = frozenset()
    parts: "tuple[str | Symbol, ...]" = ()
    exact: bool = False


def unknown(*expression: Json) -> Symbol:
    text = json.dumps(expression, sort_keys=True, default=lambda symbol: {"Fn::Symbol": symbol.digest})
    return Symbol(sha256(text.encode()).hexdigest(), references_in(list(expression)))


def reference(resource: str, attribute: str = "") -> Symbol:
    return Symbol(f"{resource}.{attribute}", frozenset([Reference(resource, attribute)]), exact=True)


def joined(pieces: Iterable[Json]) -> str | Symbol:
    """The pieces as one text, in a form that is the same for `Fn::Sub`, `Fn::Join` and plain text."""
    parts: list[str | Symbol] = []
    for piece in pieces:
        text = piece if isinstance(piece, str | Symbol) else unknown(piece)
        for part in text.parts if isinstance(text, Symbol) and text.parts else [text]:
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part:
                parts.append(part)
    if len(parts) <= 1:
        return parts[0] if parts else ""
    whole = unknown("text", parts)
    exact = all(isinstance(part, str) or part.exact or not part.references for part in parts)
    return Symbol(whole.digest, whole.references, tuple(parts), exact)


def references_in(value: Json) -> frozenset[Reference]:
    return frozenset(found for _, node in walk(value) if isinstance(node, Symbol) for found in node.references)

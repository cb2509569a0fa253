"""CloudFormation returns `?` for each character outside ASCII in a stack's template and parameters."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

from ..core.templates import rewrite, strings
from ..core.values import Json
from ..documents.document import Document
from ..documents.reader import parse_template
from ..reporting.findings import InputError

_STAND_INS = range(0xF0000, 0xFFFFE)  # For private use, and plain text to YAML.
_STAND_IN = re.compile("[\U000f0000-\U000ffffd]")


def parse_returned(text: str, name: str) -> Document:
    """Reads a stack's template, in which a `?` is text, though YAML would take it to start a key.

    Keys that have become the same are kept apart, by stand-ins outside ASCII in all but the first.
    """
    if "?" in text:
        stand_ins = map(chr, cycle(_STAND_INS))
        unmarked = re.sub(r"\A\?(?! )", "", text)  # A byte order mark.
        with suppress(InputError):  # The template may use YAML's own `? key`.
            document = parse_template(re.sub(r"\?", lambda _: next(stand_ins), unmarked), name)
            tree = rewrite(document.tree, lambda _, node: _with_marks(node))
            return replace(document, root=document.root._replace(value=tree))
    return parse_template(text, name)


def _with_marks(node: Json) -> Json:
    if isinstance(node, dict):
        entries: dict[str, Json] = {}
        for key, value in node.items():
            entries[key if _with_marks(key) in entries else _with_marks(key)] = value
        return entries
    return _STAND_IN.sub("?", node) if isinstance(node, str) else node


def could_be(returned: str, text: str) -> bool:
    """Whether CloudFormation could return `text` like this."""
    return len(returned) == len(text) and all(
        old == new or ((old == "?" or bool(_STAND_IN.match(old))) and not new.isascii())
        for old, new in zip(returned, text, strict=True)
    )


def readings(returned: str, texts: Iterable[str]) -> list[str]:
    """The texts that could have come back like this."""
    return [text for text in dict.fromkeys(texts) if could_be(returned, text)]


def texts_in(tree: Json) -> list[str]:
    """The keys and values that CloudFormation would return with a `?`."""
    return list(dict.fromkeys(text for text in strings(tree) if "?" in text or not text.isascii()))


def restored(returned: Json, model: Json) -> Json:
    """The tree with each `?` spelt as `model` has that text: in the same place, or else in only one way."""
    texts = texts_in(model)

    def spelt(text: str, nearby: Iterable[Json]) -> str:
        if "?" not in text and text.isascii():
            return text
        near = readings(text, (each for each in nearby if isinstance(each, str)))
        return near[0] if near else only[0] if len(only := readings(text, texts)) == 1 else text

    def restore(node: Json, twin: Json) -> Json:
        if isinstance(node, list):
            twins = twin if isinstance(twin, list) else []
            return [restore(item, twins[index] if index < len(twins) else None) for index, item in enumerate(node)]
        if not isinstance(node, dict):
            return spelt(node, [twin]) if isinstance(node, str) else node
        fields, entries = twin if isinstance(twin, dict) else {}, {}
        for key, value in node.items():
            name = spelt(key, (other for other in fields if other not in entries))
            entries[key if name in entries else name] = restore(value, fields.get(name))
        return entries

    return returned if all(text.isascii() for text in texts) else restore(returned, model)

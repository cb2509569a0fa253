"""CloudFormation returns `?` for each character outside ASCII in a stack's template and parameters."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

from ..core.templates import rewrite
from ..core.values import Json
from ..documents.document import Document
from ..documents.reader import parse_template
from ..reporting.findings import InputError

_STAND_INS = range(0xF0000, 0xFFFFE)  # For private use, and plain text to YAML.
_STAND_IN = re.compile("[\U000f0000-\U000ffffd]")


def parse_returned(text: str, name: str) -> Document:
    """Reads a stack's template, in which a `?` is text, though YAML would take it to start a key.

    Keys that have become the same keep stand-ins in place of their `?`, so that a look-up finds none of them.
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
        uses = Counter(map(_with_marks, node))
        return {_with_marks(key) if uses[_with_marks(key)] == 1 else key: value for key, value in node.items()}
    return _STAND_IN.sub("?", node) if isinstance(node, str) else node


def could_be(returned: str, text: str) -> bool:
    """Whether CloudFormation could return `text` like this."""
    return returned in (text, text.encode("ascii", "replace").decode())

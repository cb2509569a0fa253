"""The names that a source template refers to, also from loop options and from bodies that made no copy."""

import re
from fnmatch import fnmatchcase

from ...engine.diagnostics import Path
from ...engine.values import Json
from ...resolution.trees import walk

_INNERMOST = re.compile(r"\$\{[^${}]*\}|%[ds]")
_PLACEHOLDER = re.compile(r"\$\{([^${}]*)\}")
_WORD = re.compile(r"[\w&*]+")
_LOGIC = ("Fn::And", "Fn::Or", "Fn::Not")


class Mentions:
    def __init__(self, template: Json) -> None:
        self._words: dict[str, set[str]] = {"Parameters": set(), "Mappings": set(), "Conditions": set()}
        for path, node in walk(template):
            kind = _section_named_at(path)
            if kind == "Mappings" and isinstance(node, dict):
                self._words[kind].add("*")
            if isinstance(node, str):
                computed = _INNERMOST.sub("*", node.replace("*", " "))
                inside = " ".join(_PLACEHOLDER.findall(node) + _PLACEHOLDER.findall(computed))
                self._words["Parameters"].update(word for word in _WORD.findall(inside) if word.strip("*"))
                if kind:
                    self._words[kind].update(_WORD.findall(computed))

    def may_name(self, section: str, name: str) -> bool:
        """In a word, `*` stands for a computed part."""
        return any(fnmatchcase(name, word) for word in self._words.get(section, ()))


def _section_named_at(path: Path) -> str | None:
    """The section whose entry a value at this path names."""
    parent, step = (None, None, *path)[-2:]
    if step == "ExplodeMap" or (parent, step) == ("Fn::FindInMap", 0):
        return "Mappings"
    if step in ("Condition", "Where") or (parent, step) == ("Fn::If", 0) or parent in _LOGIC:
        return "Conditions"
    return "Parameters" if step in ("Ref", "DependsOn", "Fn::GetAtt") or parent in ("DependsOn", "Fn::GetAtt") else None

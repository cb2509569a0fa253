"""The names that a source template refers to, also from loop options and from bodies that made no copy."""

import re
from fnmatch import fnmatchcase

from ...core.diagnostics import Fault, Path
from ...core.placeholders import Token, placeholders, tokenize
from ...core.templates import walk
from ...core.values import Json


class Mentions:
    """The names that a template mentions, by section. A computed name counts as every name that it could be."""

    def __init__(self, template: Json) -> None:
        self._words: dict[str, set[str]] = {"Parameters": set(), "Mappings": set(), "Conditions": set()}
        for path, node in walk(template):
            kind = _section_named_at(path)
            if kind == "Mappings" and isinstance(node, dict):
                self._words[kind].add("*")
            if isinstance(node, str):
                tokens = _tokens(node)
                for placeholder in placeholders(tokens):
                    self._words["Parameters"].update(word for word in _words(placeholder.tokens) if word.strip("*"))
                if kind:
                    self._words[kind].update(_words(tokens))

    def may_name(self, section: str, name: str) -> bool:
        """In a word, `*` stands for a computed part."""
        return any(fnmatchcase(name, word) for word in self._words.get(section, ()))


def _tokens(text: str) -> list[Token]:
    try:
        return tokenize(text)
    except Fault:  # Placeholders that are nested this deeply name nothing.
        return [text]


def _words(tokens: list[Token]) -> list[str]:
    text = "".join(token.replace("*", " ") if isinstance(token, str) else "*" for token in tokens)
    return re.findall(r"[\w&*]+", re.sub("%[ds]", "*", text))


def _section_named_at(path: Path) -> str | None:
    """The section whose entry a value at this path names."""
    parent, step = (None, None, *path)[-2:]
    if step == "ExplodeMap" or (parent, step) == ("Fn::FindInMap", 0):
        return "Mappings"
    if step in ("Condition", "Where") or (parent, step) == ("Fn::If", 0) or parent in ("Fn::And", "Fn::Or", "Fn::Not"):
        return "Conditions"
    if step in ("Ref", "DependsOn", "Fn::GetAtt") or parent in ("DependsOn", "Fn::GetAtt"):
        return "Parameters"
    return None

"""Reads a YAML or JSON file into a tree whose every path leads back to a line."""

import sys
from dataclasses import dataclass

from ..engine.diagnostics import Path
from ..engine.values import Json
from .errors import Finding, InputError, Severity
from .events import Malformed, parse_events
from .source import Source, display_name, read_text
from .tree import Node, TreeBuilder
from .weighing import refuse_excess


@dataclass(frozen=True)
class Document:
    """`tree` is plain JSON data. An alias shares its anchor's subtree, so never change it in place."""

    source: Source
    root: Node
    warnings: tuple[Finding, ...]

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def tree(self) -> Json:
        return self.root.value

    def section(self, name: str) -> dict[str, Json]:
        """A section of a template, or nothing if it is missing or is no mapping."""
        found = self.tree.get(name)
        return found if isinstance(found, dict) else {}

    def finding(
        self, path: Path, cause: str, fix: str, *, severity: Severity = "error", rule: str = "", copy: str = ""
    ) -> Finding:
        """A finding at the longest prefix of `path` that the file has."""
        at, node, depth = self.root.start, self.root, 0
        while depth < len(path) and path[depth] in node.children:
            at, node = node.children[path[depth]]
            depth += 1
        found = self.source.finding(at, cause, fix)
        return found._replace(severity=severity, rule=rule, path=path[:depth], copy=self.source.masked(copy))


def read_template(path: str) -> Document:
    """Reads a file, or standard input for `-`. Raises `InputError`."""
    return parse_template(read_text(path), display_name(path))


def parse_template(text: str, name: str) -> Document:
    document = parse_document(text, name)
    if not isinstance(document.tree, dict):
        raise InputError(document.finding((), "A template is a mapping.", "Start it with a section such as Resources."))
    return document


def parse_document(text: str, name: str, *, quote: bool = True) -> Document:
    """Any YAML or JSON value. Without `quote`, no finding shows a line of the text."""
    source = Source(name, text)
    source.quotable_from = 0 if quote else sys.maxsize
    builder = None
    try:
        refuse_excess(source)
        builder = TreeBuilder(source, parse_events(source))
        root = builder.build()
    except Malformed as fault:
        if quote and "noecho" in text.lower():
            # Which text is secret is known only for a Parameters section that was read to its end.
            end = builder.parameters_end if builder else None
            last_mention = source.position(text.lower().rfind("noecho")).line
            source.quotable_from = end + 1 if end is not None and last_mention <= end else sys.maxsize
        raise InputError(source.finding(fault.at, fault.cause, fault.fix)) from None
    notes = [source.finding(note.at, note.cause, note.fix)._replace(severity=note.severity) for note in builder.notes]
    if any(note.severity == "error" for note in notes):
        raise InputError(*notes)
    return Document(source, root, tuple(notes))

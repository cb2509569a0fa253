"""Finds loops that would silently not be expanded."""

from collections.abc import Iterator
from contextlib import suppress

from ...engine.compatibility import check_percent
from ...engine.diagnostics import Fault, Path, nearest, shorten
from ...engine.transforms import macro_names, transform_names
from ...engine.values import Json
from ...files.errors import Finding
from ...resolution.trees import walk
from ..inputs import Expanded

_EXPANDED_SECTIONS = ("Conditions", "Resources", "Outputs", "Globals")


def transform_faults(expanded: Expanded, macro_name: str | None) -> Iterator[Finding]:
    document = expanded.document
    listed, names = transform_names(document.tree), macro_names(document.tree, macro_name)
    name = names[0]
    if name not in listed:
        if expanded.expansion.loops and (loop := next(_loops_outside_snippets(expanded), None)):
            near = nearest(name, listed)
            fix = f"Is {shorten(near)} a typo? If it is the macro's name, give --macro-name." if near else ""
            order = f"[{', '.join([name, *map(shorten, listed)])}]" if listed else name
            cause = f"The template has loops, but Transform does not list {name}."
            where = ("Transform",) if "Transform" in document.tree else loop
            yield document.finding(where, cause, fix or f"Write Transform: {order}.", rule="missing-transform")
        return
    last = max(map(listed.index, names))
    if earlier := [other for other in listed[:last] if other.startswith(("AWS::Serverless", "AWS::LanguageExt"))]:
        cause = f"{listed[last]} is listed after {shorten(earlier[0])}, which would lose or misread its loops."
        yield document.finding(("Transform", last), cause, f"List {listed[last]} first.", rule="transform-order")


def _loops_outside_snippets(expanded: Expanded) -> Iterator[Path]:
    tree, result = expanded.document.tree, expanded.expansion.template
    snippets = [path[:-1] for path, _ in walk(tree) if path[-1:] == ("Fn::Transform",) and path[:-1]]
    kept = {path for path, _ in walk(result)}
    for path, _ in walk(tree):
        is_named = path[2:] in (("Count",), ("ExplodeMap",), ("Properties", "Count"))
        is_gone = (is_named or path[-1:] == ("ForEach",)) and path not in kept
        if is_gone and not any(path[: len(snippet)] == snippet for snippet in snippets):
            yield path


def left_as_data(expanded: Expanded) -> Iterator[Finding]:
    document, _, expansion = expanded
    for name in _EXPANDED_SECTIONS:
        for path, node in walk(expansion.template.get(name), (name,)):
            for cause, fix in _leftovers(path, node):
                yield document.finding(expansion.source_path(path), cause, fix, severity="warning", rule="left-as-data")


def _leftovers(path: Path, node: Json) -> Iterator[tuple[str, str]]:
    key = str(path[-1])
    if key.lower().replace("_", "") == "foreach":
        cause = f"This {key} is left as data, and is no loop."
        yield cause, "A loop is spelled ForEach, and uses Each in its body, has a Yield or has the long form."
    if any(_looks_like_a_number(text, path) for text in (key, node)):
        yield "This %d is left as data.", "Only a loop written `Count:` replaces it. In any loop, write ${Each}."


def _looks_like_a_number(text: Json, path: Path) -> bool:
    """A `%d` that could be a format, as in a date or a script, is meant to stay."""
    if isinstance(text, str) and "%d" in text:
        with suppress(Fault):
            check_percent(text, path)
            return True
    return False

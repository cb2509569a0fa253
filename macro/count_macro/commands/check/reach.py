"""Finds loops, placeholders and expressions that the macro would never see, or would take for data."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...analysis.differences import differing_paths
from ...core.diagnostics import Fault, Path, nearest, shorten
from ...core.placeholders import placeholders, tokenize
from ...core.templates import names_used, section, strings, transform_names, walk
from ...core.values import Json
from ...engine.expansion import macro_names
from ...engine.syntax.expressions import heads
from ...engine.syntax.loops import (
    DEFAULT_VARIABLE,
    EXPANDED_SECTIONS,
    LOOPED_SECTIONS,
    MACRO_NAME,
    check_percent,
    inner_loops,
    loop_keywords,
    uses_variable,
    written_loops,
)
from ...inputs.loader import Expanded
from ...reporting.findings import Finding
from .catalogue import RULES
from .slips import defined_names, written_texts
from .subject import Subject

_SELECTOR_OR_EXPRESSION = re.compile(r"\s*\w[\w.:-]*(?:[(\[]|\s*\||\s+[-+*/%<>=!])")


def transform_faults(expanded: Expanded, macro_name: str | None) -> Iterator[Finding]:
    """The macro is missing from `Transform`, or comes too late there."""
    document = expanded.document
    listed = transform_names(document.tree)
    names = macro_names(document.tree, macro_name)
    if names[0] not in listed:
        yield from _missing_transform(expanded, names[0], listed)
        return
    last = max(map(listed.index, names))
    earlier = [other for other in listed[:last] if other.startswith(("AWS::Serverless", "AWS::LanguageExt"))]
    if earlier:
        cause = f"{listed[last]} is listed after {shorten(earlier[0])}, which would lose or misread its loops."
        yield RULES["transform-order"].at(document, ("Transform", last), cause, f"List {listed[last]} first.")


def _missing_transform(expanded: Expanded, name: str, listed: list[str]) -> Iterator[Finding]:
    need = _need_of_the_macro(expanded, name)
    if need is None:
        return
    place, reason = need
    if "Transform" in expanded.document.tree:
        place = ("Transform",)
    if near := nearest(name, listed):
        fix = f"Is {shorten(near)} a typo? If it is the macro's name, give --macro-name."
    elif listed:
        fix = f"Write Transform: [{name}, {', '.join(map(shorten, listed))}]."
    else:
        fix = f"Write Transform: {name}."
    yield RULES["missing-transform"].at(expanded.document, place, f"{reason} Transform does not list {name}.", fix)


def _need_of_the_macro(expanded: Expanded, name: str) -> tuple[Path, str] | None:
    """The first place that only the macro in `Transform` would expand, and the start of a sentence on why."""
    document, result = expanded.document, expanded.expansion.template

    def first(paths: Iterable[Path], tree: Json) -> Path | None:
        snippets = [path[:-1] for path, _ in walk(tree) if path[-1:] == ("Fn::Transform",) and path[:-1]]
        outside = (path for path in paths if not any(path[: len(snippet)] == snippet for snippet in snippets))
        return min(outside, key=lambda path: document.locate(path)[1], default=None)

    with suppress(Fault):
        if place := first((path for path, _ in written_loops(document.tree, name)), document.tree):
            return place, "The template has loops, but"
        if place := first((path for path, _ in written_loops(result, name)), result):
            return place, f"A snippet cannot copy the entries of {place[0]}, and"
    if "Fn::Transform" in document.tree:
        return None
    place = first(differing_paths(document.tree, result), document.tree)
    return (place, "The template has expressions for the macro, but") if place else None


def left_as_data(subject: Subject) -> Iterator[Finding]:
    for name in EXPANDED_SECTIONS:
        for path, node in walk(subject.expansion.template.get(name), (name,)):
            key = str(path[-1])
            if key.lower().replace("_", "") == "foreach":
                fix = "A loop is spelled ForEach, and uses Each in its body, has a Yield or has the long form."
                yield subject.finding("left-as-data", path, f"This {key} is left as data, and is no loop.", fix)
            if _looks_like_a_number(key, path) or _looks_like_a_number(node, path):
                fix = "Only a loop written `Count:` replaces it. In any loop, write ${Each}."
                yield subject.finding("left-as-data", path, "This %d is left as data.", fix)


def _looks_like_a_number(text: Json, path: Path) -> bool:
    """A `%d` that could be a format, as in a date or a script, is meant to stay."""
    if isinstance(text, str) and "%d" in text:
        with suppress(Fault):
            check_percent(text, path)
            return True
    return False


def stray_loops(subject: Subject) -> Iterator[Finding]:
    """Looks at the result, so a loop that a snippet has expanded is gone."""
    template = subject.expansion.template
    for part in (part for part in template if part != "Resources"):
        paths = [] if part in EXPANDED_SECTIONS else [path for path, _ in inner_loops(template[part], (part,))]
        for name, entry in section(template, part).items():
            keywords = (steps[0] for steps in loop_keywords(part, entry))
            paths += [(part, name, keyword) for keyword in keywords if _is_meant(subject, part, entry, keyword)]
        fix = "Write the entries out. Loops work in Conditions, Resources and Outputs, and inside values in Globals."
        if part in LOOPED_SECTIONS:
            fix = f"Only {MACRO_NAME} loops over {part}: list it in Transform."
        for path in paths:
            cause = f"The macro does not look for this {path[-1]} in {shorten(part)}, and leaves it as it is."
            yield subject.finding("out-of-reach", path, cause, fix)


def _is_meant(subject: Subject, part: str, entry: dict[str, Json], keyword: str) -> bool:
    """Whether a loop's keyword on an entry is no data. Keys are free in Mappings and Metadata, where it may be."""
    if part in EXPANDED_SECTIONS:
        return keyword == "Count" and subject.has_only_samples  # A ForEach there is reported as left as data.
    return part in ("Parameters", "Rules") or uses_variable(entry, {DEFAULT_VARIABLE})


def stray_expressions(subject: Subject) -> Iterator[Finding]:
    """Nothing computes an expression or selects a copy in `Rules`, nor anywhere under the names Count and Explode."""
    parts = ("Rules", *EXPANDED_SECTIONS) if subject.has_only_samples else ("Rules",)
    for part in parts if subject.uses_macro else ():
        for path, node in walk(subject.expansion.template.get(part), (part,)):
            is_dependency = isinstance(node, str) and "DependsOn" in path[-2:]
            for text in [node] if is_dependency else names_used(node):
                if not _SELECTOR_OR_EXPRESSION.match(text):
                    continue
                where, fix = "in Rules", "Use the rule functions on the parameters themselves."
                if part != "Rules":
                    where, fix = f"under the name {subject.macros[0]}", f"List {MACRO_NAME} in Transform."
                yield subject.finding("out-of-reach", path, f"The macro does not read {shorten(text)} {where}.", fix)


def unfilled_placeholders(subject: Subject) -> Iterator[Finding]:
    """`${Each}` in text that no loop fills would be deployed as it is written."""
    document = subject.document
    if not subject.uses_macro or DEFAULT_VARIABLE in subject.declared:
        return
    for part in EXPANDED_SECTIONS:
        for path, text in written_texts(document.tree.get(part), (part,)):
            if DEFAULT_VARIABLE not in text or (subject.loops.in_scope(path) and not subject.has_only_samples):
                continue
            texts = (placeholder.text for placeholder in placeholders(tokenize(text)))
            unfilled = next((text for text in texts if heads(text)[:1] == [DEFAULT_VARIABLE]), None)
            if unfilled and DEFAULT_VARIABLE not in defined_names(subject, path) and _stays(subject, part, unfilled):
                cause = f"No loop fills this ${{{shorten(unfilled)}}}, so it is deployed as it is written."
                yield RULES["out-of-reach"].at(document, path, cause, _how_to_fill(subject, subject.written(path[:2])))


def _stays(subject: Subject, part: str, placeholder: str) -> bool:
    return any(f"${{{placeholder}}}" in text for text in strings(subject.expansion.template.get(part)))


def _how_to_fill(subject: Subject, entry: Json) -> str:
    if subject.has_only_samples:
        return f"Only {MACRO_NAME} has the variable Each: list it in Transform."
    if section(entry, "Properties").keys() & {"Count", "ForEach"}:
        return "Under the Properties of this type, Count and ForEach are properties. Move the loop beside Type."
    return "Add Count or ForEach, or check the indentation. For the text itself, write !Sub with ${!Each}."

"""All of `check`'s own findings on one template, and the rules for loops that would silently not be expanded."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from ...analysis.differences import differing_paths
from ...core.diagnostics import Fault, Path, nearest, shorten
from ...core.templates import section, transform_names, walk
from ...core.values import Json
from ...engine.expansion import macro_names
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
from .packaging import dynamic_references, per_copy_paths, yaml_aliases
from .sharing import shared_names, shared_values
from .signals import misdirected_signals, signal_counts, stale_names
from .slips import bare_parameters, near_variables, uncomputed_expressions
from .subject import Subject
from .trials import outer_pairings, unmatched_keeps

_OTHER_RULES = (
    *(shared_values, stale_names, misdirected_signals, signal_counts),
    *(near_variables, bare_parameters, outer_pairings, unmatched_keeps, uncomputed_expressions),
    *(per_copy_paths, yaml_aliases, dynamic_references),
)
_TELL_APART = ("near-variable", "stale-name", "outer-pairing")
_KINDS = {"shared-value": "shared-name", "contested-value": "shared-name"}


def own_findings(expanded: Expanded, macro_name: str | None, region: str) -> Iterator[Finding]:
    """Takes a traced expansion. Each finding is at a source path, under one of `RULES`. Nested files are not read."""
    subject = Subject(expanded, macro_name)
    yield from transform_faults(expanded, macro_name)
    yield from dict.fromkeys(_left_as_data(subject))
    seen = set()
    for rule in (partial(shared_names, region=region), _out_of_reach, *_OTHER_RULES):
        with suppress(Fault):  # Text that is nested too deeply to read, in a part that the macro left alone.
            for finding in rule(subject):
                # What the copies of a loop have in common is said of the first. A place can hold several slips.
                key = (
                    finding.path,
                    finding.cause if finding.rule in _TELL_APART else _KINDS.get(finding.rule, finding.rule),
                )
                if key not in seen:
                    seen.add(key)
                    yield finding


def transform_faults(expanded: Expanded, macro_name: str | None) -> Iterator[Finding]:
    document = expanded.document
    listed, names = transform_names(document.tree), macro_names(document.tree, macro_name)
    name = names[0]
    if name not in listed:
        if need := _need_of_the_macro(expanded, name):
            place, cause = need
            near = nearest(name, listed)
            fix = f"Is {shorten(near)} a typo? If it is the macro's name, give --macro-name." if near else ""
            order = f"[{', '.join([name, *map(shorten, listed)])}]" if listed else name
            where = ("Transform",) if "Transform" in document.tree else place
            cause = f"{cause} Transform does not list {name}."
            yield RULES["missing-transform"].at(document, where, cause, fix or f"Write Transform: {order}.")
        return
    last = max(map(listed.index, names))
    if earlier := [other for other in listed[:last] if other.startswith(("AWS::Serverless", "AWS::LanguageExt"))]:
        cause = f"{listed[last]} is listed after {shorten(earlier[0])}, which would lose or misread its loops."
        yield RULES["transform-order"].at(document, ("Transform", last), cause, f"List {listed[last]} first.")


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
    if "Fn::Transform" not in document.tree and (place := first(differing_paths(document.tree, result), document.tree)):
        return place, "The template has expressions for the macro, but"
    return None


def _left_as_data(subject: Subject) -> Iterator[Finding]:
    for name in EXPANDED_SECTIONS:
        for path, node in walk(subject.expansion.template.get(name), (name,)):
            for cause, fix in _leftovers(path, node):
                yield subject.finding("left-as-data", path, cause, fix)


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


def _out_of_reach(subject: Subject) -> Iterator[Finding]:
    """Looks at the result, so a loop that a snippet has expanded is gone."""
    template = subject.expansion.template
    for part in template:
        inner = () if part in EXPANDED_SECTIONS else inner_loops(template[part], (part,))
        paths = [path for path, _ in inner]
        for name, entry in section(template, part).items() if part != "Resources" else ():
            paths += [
                (part, name, *steps)
                for steps in loop_keywords(part, entry)
                if _is_meant(subject, part, entry, steps[0])
            ]
        for path in paths:
            cause = f"The macro does not look for this {path[-1]} in {shorten(part)}, and leaves it as it is."
            fix = (
                "Write the entries out. Loops work in Conditions, Resources and Outputs, and inside values in Globals."
            )
            if part in LOOPED_SECTIONS:
                fix = f"Only {MACRO_NAME} loops over {part}: list it in Transform."
            yield subject.finding("out-of-reach", path, cause, fix)


def _is_meant(subject: Subject, part: str, entry: dict[str, Json], keyword: str) -> bool:
    """Whether a loop's keyword on an entry is no data. Keys are free in Mappings and Metadata, where it may be."""
    if part in EXPANDED_SECTIONS:
        # A ForEach there is reported as left as data.
        return keyword == "Count" and subject.has_only_samples
    return part in ("Parameters", "Rules") or uses_variable(entry, {DEFAULT_VARIABLE})

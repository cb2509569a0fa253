"""Finds what the tools that package a template, or CloudFormation as it reads one, would skip or refuse."""

import re
from collections import Counter
from collections.abc import Iterator

from ...analysis.resolver import TRUE
from ...analysis.symbols import Symbol
from ...core.diagnostics import Path, nearest, shorten
from ...core.templates import descend, section, walk
from ...core.values import Json
from ...documents.document import Document
from ...documents.local_paths import local_paths, shared_paths
from ...inputs.constraints import violation
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import Resource, Subject, listed

_MOST_DYNAMIC_REFERENCES = 60
_BUILD_KEYS = ("BuildMethod", "BuildProperties", "Dockerfile", "DockerBuildArgs", "DockerBuildTarget")
_DYNAMIC_REFERENCE = re.compile(r"\{\{resolve:[^{}]*\}\}")


def per_copy_paths(subject: Subject) -> Iterator[Finding]:
    """The SAM and AWS CLIs read the source, where such a path names no file."""
    source = subject.document.section("Resources")
    for made in subject.resources.values():
        written = source.get(made.origin.loop if made.origin else made.name)
        for path in _made_paths(subject, made.body, written) if made.body != written else ():
            end = max(index for index, step in enumerate(path) if isinstance(step, str) and "::" not in step)
            cause = f"The macro makes this {path[end]}, so `sam build` and packaging skip it or misread it."
            fix = "Deploy the result of `count-macro expand -o FILE`, or write a value that needs no macro."
            yield subject.finding("per-copy-path", made.path + path[: end + 1], cause, fix)


def _made_paths(subject: Subject, copy: Json, written: Json) -> Iterator[Path]:
    paths = [path for path, _ in (*local_paths(copy), *local_paths(subject.value(copy)))]
    for path in (*paths, *(("Metadata", key) for key in _BUILD_KEYS)):
        if _part(copy, path) != _part(written, path):
            yield path
    included = {text for _, text in shared_paths(written)}  # An inner loop may have moved these.
    yield from (path for path, text in shared_paths(copy) if text not in included)


def _part(node: Json, path: Path) -> Json:
    part, missing = descend(node, path)
    return None if missing else part


def passed_values(parent: Subject, stack: Resource) -> dict[str, Json] | None:
    """None if not even the names of a nested stack's parameters are known."""
    passed = parent.value(stack.properties.get("Parameters")) or {}
    return passed if isinstance(passed, dict) and "Fn::Transform" not in stack.properties else None


def nested_parameters(parent: Subject, stack: Resource, child: Document) -> Iterator[Finding]:
    """A value that may be `AWS::NoValue` is neither one too many nor missing."""
    if stack.present != TRUE or (passed := passed_values(parent, stack)) is None:
        return
    declared, place = child.section("Parameters"), (*stack.path, "Properties", "Parameters")
    for name, value in passed.items():
        if name not in declared and not (isinstance(value, Symbol) and value.optional):
            near = nearest(name, declared)
            fix = f"Did you mean {shorten(near)}?" if near else "Declare it there, or remove it here."
            yield parent.finding(
                "nested-parameter", (*place, name), f"{child.name} has no parameter {shorten(name)}.", fix
            )
        elif isinstance(value, str) and "{{" not in value and (fault := violation(name, declared[name], value)):
            cause = f"{fault[0].removesuffix('.')}, which {stack.name} passes to {child.name}."
            yield parent.finding("nested-parameter", (*place, name), cause, fault[1])
    if missing := [name for name in declared if name not in passed and "Default" not in section(declared, name)]:
        cause = f"{child.name} gets no value for {listed(missing)}."
        yield parent.finding("nested-parameter", place, cause, "Pass it here, or give it a Default there.")


def yaml_aliases(subject: Subject) -> Iterator[Finding]:
    document, rule = subject.document, RULES["yaml-alias"]
    if document.aliases:
        first, more = document.aliases[0], len(document.aliases) - 1
        starts = ((document.locate(path)[1], path) for path, _ in walk(document.tree))
        _, path = max((entry for entry in starts if entry[0] <= first), key=lambda entry: entry[0])
        cause = f"CloudFormation does not read this YAML alias{f', or the {more} after it' if more else ''}."
        fix = "Deploy with the SAM CLI, `aws cloudformation package` or `count-macro expand`, which expand aliases."
        yield document.source.finding(first, cause, fix)._replace(severity=rule.severity, rule=rule.name, path=path)


def dynamic_references(subject: Subject) -> Iterator[Finding]:
    """AWS does not say whether a repeat counts, or one under a condition, so only different ones make an error."""
    written: dict[Path, int] = {}
    different: set[str] = set()
    for part in ("Resources", "Outputs"):
        for name, body in section(subject.expansion.template, part).items():
            texts = [node for _, node in walk(body) if isinstance(node, str) and "{{resolve:" in node]
            if texts and isinstance(body, dict):
                written[part, name] = sum(text.count("{{resolve:") for text in texts)
                if subject.holds(body.get("Condition")) == TRUE:
                    values = (_text(node) for _, node in walk(subject.value(body)))
                    different.update(found for text in values for found in _DYNAMIC_REFERENCE.findall(text))
    if (total := sum(written.values())) > _MOST_DYNAMIC_REFERENCES:
        is_certain = len(different) > _MOST_DYNAMIC_REFERENCES
        by_source = Counter[Path]()
        for path, count in written.items():
            by_source[subject.expansion.source_path(path)] += count
        ((place, count),) = by_source.most_common(1)
        cause = f"The expanded template has {total} dynamic references, {count} of them from here"
        cause += f", and CloudFormation takes {_MOST_DYNAMIC_REFERENCES}."
        fix = "Pass a value that copies share as a parameter, or spread the copies over nested stacks."
        yield RULES["too-many-references" if is_certain else "many-references"].at(subject.document, place, cause, fix)


def _text(value: Json) -> str:
    parts = value.parts if isinstance(value, Symbol) else [value]
    return "".join(
        part.digest if isinstance(part, Symbol) else part for part in parts if isinstance(part, str | Symbol)
    )

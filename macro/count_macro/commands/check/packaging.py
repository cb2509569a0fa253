"""Finds what the tools that package a template, or CloudFormation as it reads one, would skip or refuse."""

from collections.abc import Iterator

from ...core.diagnostics import Path
from ...core.templates import descend, walk
from ...core.values import Json
from ...documents.local_paths import local_paths, shared_paths
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import Subject

_BUILD_KEYS = ("BuildMethod", "BuildProperties", "Dockerfile", "DockerBuildArgs", "DockerBuildTarget")


def per_copy_paths(subject: Subject) -> Iterator[Finding]:
    """The SAM and AWS CLIs read the source, where such a path names no file."""
    for resource in subject.resources.values():
        if not subject.is_changed(resource.path):
            continue
        written = subject.written(subject.expansion.source_path(resource.path))
        for path in _made_paths(subject, resource.body, written):
            while isinstance(path[-1], int) or "::" in path[-1]:  # Out of the functions, up to the property.
                path = path[:-1]
            cause = f"The macro makes this {path[-1]}, so `sam build` and packaging skip it or misread it."
            fix = "Deploy the result of `count-macro expand -o FILE`, or write a value that needs no macro."
            yield subject.finding("per-copy-path", resource.path + path, cause, fix)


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


def yaml_aliases(subject: Subject) -> Iterator[Finding]:
    document, rule = subject.document, RULES["yaml-alias"]
    if not document.aliases:
        return
    first, *others = document.aliases
    more = f", or the {len(others)} after it" if others else ""
    cause = f"CloudFormation does not read this YAML alias{more}."
    fix = "Deploy with the SAM CLI, `aws cloudformation package` or `count-macro expand`, which expand aliases."
    # The alias belongs to the last entry that starts before it.
    earlier = (path for path, _ in walk(document.tree) if document.locate(path)[1] <= first)
    path = max(earlier, key=lambda path: document.locate(path)[1])
    yield document.source.finding(first, cause, fix)._replace(severity=rule.severity, rule=rule.name, path=path)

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


def yaml_aliases(subject: Subject) -> Iterator[Finding]:
    document, rule = subject.document, RULES["yaml-alias"]
    if document.aliases:
        first, more = document.aliases[0], len(document.aliases) - 1
        starts = ((document.locate(path)[1], path) for path, _ in walk(document.tree))
        _, path = max((entry for entry in starts if entry[0] <= first), key=lambda entry: entry[0])
        cause = f"CloudFormation does not read this YAML alias{f', or the {more} after it' if more else ''}."
        fix = "Deploy with the SAM CLI, `aws cloudformation package` or `count-macro expand`, which expand aliases."
        yield document.source.finding(first, cause, fix)._replace(severity=rule.severity, rule=rule.name, path=path)

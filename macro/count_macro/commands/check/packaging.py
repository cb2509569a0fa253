"""Finds what goes wrong before the macro runs: the SAM and AWS CLIs read the source, in which there is no copy."""

import re
from collections.abc import Iterator

from ...core.diagnostics import Path, shorten
from ...core.templates import descend, is_sam, section, walk
from ...core.values import Json, function_name, ref_name
from ...documents.local_paths import local_paths, shared_paths
from ...engine.syntax.sam import takes_logical_id
from ...reporting.findings import Finding
from .catalogue import RULES, SAM_VALIDATE
from .subject import Resource, Subject

THROUGH_SAM = "Build and deploy with `count-macro sam`, which expands first"
_BUILD_KEYS = ("BuildMethod", "BuildProperties", "Dockerfile", "DockerBuildArgs", "DockerBuildTarget")
_URL_PROPERTIES = ("TemplateURL", "Location", "CodeUri", "ContentUri", "DefinitionUri")
# The SAM CLI takes any other text for a local file or image. Only a bucket, a key or a tag may hold a placeholder.
_S3_URL = re.compile(r"s3://.+/.|https?://(?:.+\.)?s3(?:[.-][\w-]+)*\.amazonaws\.com(?:\.cn)?/.")
_ECR_IMAGE = re.compile(r"[\w-]+\.dkr\.ecr\.[\w-]+\.amazonaws\.com(?:\.cn)?/[a-z0-9]")


def per_copy_paths(subject: Subject) -> Iterator[Finding]:
    """In the source, a path that the macro makes names no file."""
    for resource in _changed(subject):
        written = subject.written(subject.expansion.source_path(resource.path))
        paths = [path for path in build_inputs(subject, resource) if _part(resource.body, path) != _part(written, path)]
        for path, text in shared_paths(resource.body):
            if all(text != included for _, included in shared_paths(written)):  # An inner loop may have moved it.
                paths.append(_property_of(path))
        for path in paths:
            cause = f"The macro makes this {path[-1]}, so `sam build` and packaging skip it or misread it."
            fix = f"{THROUGH_SAM}, and ignore this rule. Or write a value that needs no macro."
            yield subject.finding("per-copy-path", resource.path + path, cause, fix)


def build_inputs(subject: Subject, resource: Resource) -> list[Path]:
    """The places in a resource that pick local files, or say how to build them."""
    found = (*local_paths(resource.body), *local_paths(subject.value(resource.body)))
    settings = [("Metadata", key) for key in _BUILD_KEYS if key in section(resource.body, "Metadata")]
    return [*(_property_of(path) for path, _ in found), *settings]


def _property_of(path: Path) -> Path:
    """The path without the functions at its end."""
    while isinstance(path[-1], int) or "::" in path[-1]:
        path = path[:-1]
    return path


def _part(node: Json, path: Path) -> Json:
    part, missing = descend(node, path)
    return None if missing else part


def _changed(subject: Subject) -> Iterator[Resource]:
    return (resource for resource in subject.resources.values() if subject.is_changed(resource.path))


def misread_by_sam(subject: Subject) -> Iterator[Finding]:
    """Values that the SAM CLI refuses, or takes for something else, as long as the macro has not filled them in."""
    for resource in _changed(subject):
        for steps, made in _read_by_sam(resource):
            place = subject.expansion.source_path(resource.path + steps)
            written = subject.written(place)
            field = steps[-1]
            if is_sam(resource.body) and _takes_resource(resource, steps):
                yield from _named_copy(subject, place, written, made)
            elif written != made and (fault := _misreading(str(field), written, subject.value(made))):
                yield RULES["sam-sees-source"].at(subject.document, place, *fault)


def _read_by_sam(resource: Resource) -> Iterator[tuple[Path, Json]]:
    is_built = "Dockerfile" in section(resource.body, "Metadata")  # The build gives it an ImageUri of its own.
    for steps, node in walk(resource.body, into=lambda node: not function_name(node)):
        match steps:
            case ["Properties", "ImageUri"] | ["Properties", "Code", "ImageUri"]:
                is_read = resource.type.endswith("::Function") and not is_built
            case ["Properties", str(name)] if name in _URL_PROPERTIES:
                is_read = resource.type.startswith(("AWS::Serverless::", "AWS::CloudFormation::Stack"))
            case ["Properties", "Events", event, "Properties", "Path" | "Method"]:
                kind = resource.properties["Events"][event].get("Type") if is_sam(resource.body) else None
                is_read = kind in ("Api", "HttpApi")
            case _:
                is_read = is_sam(resource.body) and _takes_resource(resource, steps)
        if is_read:
            yield steps, node


def _takes_resource(resource: Resource, steps: Path) -> bool:
    """Whether SAM looks for the resource that is named here."""
    match steps:
        case ["Properties", "Events", _, "Properties", "Bucket" | "UserPool"]:
            return True
    return takes_logical_id(resource.type, steps)


def _named_copy(subject: Subject, place: Path, written: Json, made: Json) -> Iterator[Finding]:
    """A loop's bare name is a resource of the source, and passes."""
    name, copy = ref_name(written) or written, ref_name(made) or made
    if not isinstance(name, str) or name in subject.declared or ("Resources", str(copy)) not in subject.origins:
        return
    cause = f"The SAM CLI reads the source, which has no resource {shorten(name)}, so"
    fix = f"{THROUGH_SAM}. Or loop this resource with Like, and write the loop's bare name."
    if place[-1] in ("RestApiId", "ApiId"):
        yield RULES["sam-sees-source"].at(subject.document, place, f"{cause} it cannot build or deploy it.", fix)
    else:
        yield SAM_VALIDATE.at(subject.document, place, f"{cause} `sam validate` fails.", fix)


def _misreading(field: str, written: Json, made: Json) -> tuple[str, str] | None:
    """The cause and the fix."""
    if field in ("Path", "Method"):
        if not function_name(written):
            return None
        cause = f"The SAM CLI needs an event's {field} as text, and fails on this function before the macro runs."
        return cause, f'{THROUGH_SAM}. Or write text with a placeholder and no !Sub, such as "${{Each.{field}}}".'
    text = ref_name(written) if field == "TemplateURL" and ref_name(written) else written
    if not isinstance(text, str):
        return None
    if field == "ImageUri":
        is_misread = not _ECR_IMAGE.match(text)
    else:  # For a path that is meant to be local there is `per-copy-path`.
        is_misread = isinstance(made, str) and _S3_URL.match(made) is not None and not _S3_URL.match(text)
    if not is_misread:
        return None
    cause = f"The SAM CLI reads the source, where it takes this {field} for a local one, and fails to package it."
    return cause, f"{THROUGH_SAM}. Or write the whole address with !Sub."


def modules(subject: Subject) -> Iterator[Finding]:
    for resource in subject.resources.values() if subject.uses_macro else ():
        if resource.type.endswith("::MODULE"):
            cause = "AWS documents that the result of a macro cannot contain a module."
            yield subject.finding("module", (*resource.path, "Type"), cause, f"{THROUGH_SAM}.")


def yaml_aliases(subject: Subject) -> Iterator[Finding]:
    document, rule = subject.document.written, RULES["yaml-alias"]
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

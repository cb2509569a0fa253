"""Expands a template and every local template that it nests, with the values that the SAM CLI's command would have."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ...analysis.aws_transforms import Unresolved, at
from ...analysis.nested.calls import Call
from ...analysis.nested.parts import REMOTE, Part, Unread
from ...analysis.nested.templates import Templates, without_marks
from ...analysis.resolver import FALSE, Resolver
from ...aws.client import Aws, AwsError
from ...aws.stacks import previous_values
from ...core.diagnostics import Path, shorten
from ...core.parameters import as_declared, is_ssm, value_text
from ...core.templates import rewrite, section
from ...core.values import Json, encode, is_record
from ...documents.files import Files
from ...documents.local_paths import computed_paths, local_paths, shared_paths, without_file_scheme
from ...documents.reader import read_template
from ...inputs.includes import inlined
from ...inputs.inlining import unread_entries, with_needed_includes
from ...inputs.loader import Expanded, Inputs, Loaded
from ...inputs.parameter_files import Given
from ...inputs.parameters import Previous, default_text
from ...inputs.project import project_for
from ...reporting.findings import Finding, InputError, gathering
from ...reporting.secrets import secret_parameters
from ..check.rules import findings_for_expand
from .invocation import Invocation

_NESTING = (("Properties", "TemplateURL"), ("Properties", "Location"))


@dataclass(frozen=True)
class Stack:
    """One stack's expanded template, in which each local path that a parameter picks is written out."""

    expanded: Expanded
    template: Json
    shaping: dict[str, Json]  # The values that the loops, the includes and those paths took.


@dataclass(frozen=True)
class Tree:
    """The stacks by name, as in `Shard1/Inner`. The root's name is empty."""

    stacks: dict[str, Stack]
    values: dict[str, str]  # Each of the root's parameters that can shape a stack, as a command line would give it.
    given: dict[str, str]  # Those of them that the command line or the samconfig gave.
    warnings: list[Finding]


def expand_tree(
    source: str, invocation: Invocation, macro_name: str | None, files: Files, fallback: Mapping[str, str] = {}
) -> Tree:
    """`fallback` has values for parameters that the command does not give. Raises `InputError` or `AwsError`."""
    document = read_template(source, files)
    with gathering(document.warnings) as warnings:
        config = invocation.overrides(document.section("Parameters"))
        warnings += config.warnings
        overrides = (*(Given(name, text, "the build") for name, text in fallback.items()), *config.overrides)
        aws = Aws(invocation.setting("profile"), invocation.setting("region"), reads_aws_region=False)
        inputs = Inputs(resolve_ssm=True, macro_name=macro_name, files=files)
        loaded = Loaded(inputs, document, config._replace(overrides=overrides), aws, project_for(source))
        expanded = _offline(loaded.expand(previous=_previous(invocation, aws), trace=True))
        templates = _EveryStack(macro_name)
        root, read = _watching(_unconditional(templates.root(expanded, secret_parameters(document.tree))))
        stacks = {"": _stack(root, macro_name, invocation.code_folder)}
        for call, found in templates.descendants(root):
            if call.parent.name not in stacks or call.mapped:  # A template in S3 is deployed as it is there.
                continue
            if isinstance(found, InputError):
                raise found
            if isinstance(found, Unread):
                warnings += _left_for_the_macro(call, found, files)
            elif call.logical_id not in section(stacks[call.parent.name].template, "Resources"):
                warnings += _left_for_the_macro(call, Unread("Fn::ForEach or an include makes it"), files)
            else:
                stacks[found.name] = _stack(found, macro_name, invocation.code_folder)
        warnings += _findings(stacks, macro_name)
    values = _shown_values(expanded, [*stacks[""].shaping, *read])
    given = {each.name: values[each.name] for each in overrides if each.name in values}
    return Tree(stacks, values, given, warnings)


class _EveryStack(Templates):
    """Also follows a nested stack whose condition is false, since the SAM CLI builds and uploads that too.

    CloudFormation will not create it, so its faults stop nothing and its resources are counted apart.
    """

    def __init__(self, macro_name: str | None) -> None:
        super().__init__(macro_name, trace=True)
        self._switched_off: set[str] = set()
        self._their_sizes: dict[str, int] = {}

    def follow(self, call: Call, edited: Mapping[str, Json] = {}) -> Part:
        if call.parent.name not in self._switched_off and not _is_switched_off(call):
            return _unconditional(super().follow(call))
        self._switched_off.add(call.name)
        try:
            return _unconditional(super().follow(call._replace(parent=replace(call.parent, sizes=self._their_sizes))))
        except (Unread, InputError):
            raise Unread("it is switched off", REMOTE) from None


def _is_switched_off(call: Call) -> bool:
    assert call.parent.expanded
    template = call.parent.expanded.expansion.template
    condition = section(section(template, "Resources"), call.logical_id).get("Condition")
    with suppress(Unresolved), at():
        return bool(Resolver(template, call.parent.lookup, call.parent.secrets).condition(str(condition)) == FALSE)
    return False


def _unconditional(part: Part) -> Part:
    resources = section(part.template, "Resources")
    for name, body in resources.items():
        if is_record(body):
            resources[name] = {key: value for key, value in body.items() if key != "Condition"}
    return replace(part, template=part.template | {"Resources": resources})


def _previous(invocation: Invocation, aws: Aws) -> Previous:
    """An update keeps the stack's value for a parameter that is not given, whatever its Default."""
    name = invocation.setting("stack_name")
    if not name or not invocation.command.goes_by_stack:
        return Previous()
    if invocation.setting("guided") and not aws.region:  # It will ask. The pins refuse an answer that differs.
        return Previous()
    try:
        return Previous(previous_values(aws, name))
    except AwsError as error:
        raise AwsError(f"The stack {name} cannot be read, and its values decide the copies. {error.message}") from None


def _offline(expanded: Expanded) -> Expanded:
    """AWS is asked only for what the root's loops need. Passing an SSM value to a child needs no credentials."""
    used, declared = expanded.expansion.values_used, expanded.document.section("Parameters")
    stored = {name: value_text(value) for name, value in used.items() if is_ssm(declared.get(name))}
    values = replace(expanded.values, resolve_ssm=False, resolved=stored, account_id=used.get("AWS::AccountId"))
    return replace(expanded, values=values)


def _watching(part: Part) -> tuple[Part, dict[str, Json]]:
    """The same part, and a mapping that gains each value that is looked up in it."""
    read = {}

    def lookup(name: str) -> Json:
        read[name] = part.lookup(name)
        return read[name]

    return replace(part, lookup=lookup), read


def _stack(part: Part, macro_name: str | None, code_folder: str | None) -> Stack:
    """A path that a parameter picks would start from the wrong folder once the template has moved."""
    assert part.expanded
    template, shaping = _with_includes(part.expanded, macro_name)
    folders = [os.path.dirname(part.document.path), *filter(None, [code_folder])]
    written_out: dict[Path, str] = {}
    for place, node in computed_paths(template):
        watched, read = _watching(part)
        with suppress(Unresolved), at():
            path, is_secret = Resolver(template, watched.lookup, part.secrets).watched(node)
            if is_secret or not isinstance(path, str) or not path:
                continue
            if any(os.path.exists(os.path.join(folder, path)) for folder in folders):
                written_out[place] = path
                shaping = _as_used(read, part) | shaping
    if written_out:
        template = rewrite(template, lambda place, node: written_out.get(place, node))
    return Stack(part.expanded, template, shaping)


def _with_includes(expanded: Expanded, macro_name: str | None) -> tuple[Json, dict[str, Json]]:
    """As `expand` writes it, and with each local file written in that the SAM CLI would not upload."""
    template, used = with_needed_includes(expanded, macro_name)
    for include in expanded.document.includes:
        location = include.call["Parameters"]["Location"]
        is_plain = isinstance(location, str) and not location.startswith("file://")
        is_local = include.file.path and "s3://" not in encode(location)
        if is_local and not is_plain:
            template = inlined(template, [include])
            used = used | include.values_used
    return template, used


def _as_used(read: dict[str, Json], part: Part) -> dict[str, Json]:
    """The texts that were read, in the form of the values that the macro used."""
    declared = part.document.section("Parameters")
    return {name: as_declared(declared.get(name), text) for name, text in read.items() if isinstance(text, str)}


def _left_for_the_macro(call: Call, why: Unread, files: Files) -> Iterator[Finding]:
    if why.error:
        raise why.error
    if not isinstance(call.url, str) or why.identity == REMOTE:  # The SAM CLI does not follow these either.
        return
    relative = without_file_scheme(call.url)
    path = os.path.join(os.path.dirname(call.parent.document.path), relative)
    if not files.is_file(path):
        fix = "The path starts from this template's folder."
        raise InputError(call.finding(f"There is no file {shorten(path, 200)}.", fix))
    _read_all(path, files, set())
    fix = "If its template has loops, deploy the macro to the stack's account and region."
    yield call.finding(f"This nested stack is left for the macro: {why.reason}.", fix)._replace(severity="warning")


def _read_all(path: str, files: Files, seen: set[str]) -> None:
    """Reads a template that is not expanded here, and the files that it names, since a build copies them too."""
    if not files.is_file(path) or files.real_path(path) in seen:
        return
    seen.add(files.real_path(path))
    template = read_template(path, files).tree
    for _, relative in shared_paths(template):
        files.is_file(os.path.join(os.path.dirname(path), relative))
    for resource in section(template, "Resources").values():
        for place, relative in local_paths(resource):
            if place in _NESTING:
                _read_all(os.path.join(os.path.dirname(path), relative), files, seen)


def _findings(stacks: dict[str, Stack], macro_name: str | None) -> Iterator[Finding]:
    """What `expand` would say of each template. Copies of a stack that have the same shape are judged once."""
    distinct = {(stack.expanded.document.name, repr(stack.shaping)): stack.expanded for stack in stacks.values()}
    for expanded in distinct.values():
        yield from (*expanded.document.warnings, *expanded.warnings, *unread_entries(expanded))
        yield from findings_for_expand(without_marks(expanded), macro_name)


def _shown_values(root: Expanded, names: list[str]) -> dict[str, str]:
    """The text of those names that are parameters, are known, and are NoEcho in no stack."""
    declared = root.document.section("Parameters")
    secret = secret_parameters(root.document.tree)
    values = {}
    for name in names:
        text = root.values.texts.get(name, default_text(declared.get(name)))
        if text is not None and name not in secret and root.document.source.secrets.masked(text) == text:
            values[name] = text
    return values

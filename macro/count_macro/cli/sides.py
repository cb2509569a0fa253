"""Gathers the two sides that `plan` compares, and warns of what neither shows."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path as FilePath
from typing import NamedTuple

from ..changes.differences import reads_latest_ssm
from ..changes.schemas import NESTED_STACK
from ..changes.serverless import deployed_type
from ..changes.stacks import comparable, has_other_macros
from ..changes.versions import Origins, Unresolved, Version, resolve, unrolled
from ..engine.diagnostics import ExpansionError, Path
from ..engine.parameters import is_secret, is_ssm
from ..engine.transforms import apply_macros
from ..engine.values import Json
from ..files.errors import Finding, InputError
from ..files.parameters import Given
from ..files.templates import Document, read_template
from ..resolution.resolver import Lookup, Stored
from ..resolution.trees import section, walk
from .aws import Aws, AwsError
from .deployed import Stack, read_stack
from .inputs import Expanded, Loaded
from .reporting import report
from .values import Values


class Sides(NamedTuple):
    """`deployed` names the resources of the stack, if `old` is one."""

    old: Version
    new: Expanded
    lookup: Lookup
    secrets: Collection[str]
    deployed: Collection[str] | None = None


def with_file(loaded: Loaded, path: str, overrides: tuple[Given, ...]) -> Sides:
    if path != "-" and any(FilePath(path).parent.glob("samconfig.*")):
        before = replace(loaded.inputs.load(path), aws=loaded.aws)
    else:
        before = replace(loaded, document=read_template(path))
    declared = before.document.section("Parameters")
    if strangers := [given for given in overrides if given.name not in declared]:
        raise InputError(*(before.undeclared(given) for given in strangers))
    secrets = _secrets(loaded, before.document, overrides)
    old = before.expand(overrides=overrides, also_declared=loaded.document.section("Parameters"))
    new = loaded.expand(also_declared=declared)
    with faults_in(before.document, old.expansion.origins):
        version = resolve(old.expansion.template, _lookup(old.values), old.expansion.origins, secrets)
    return Sides(version, new, _lookup(new.values), secrets)


def with_stack(loaded: Loaded, name: str) -> Sides:
    stack = read_stack(loaded.aws, name)
    if stack.status.endswith(("_IN_PROGRESS", "_FAILED")):
        _warn(stack.processed, f"The stack is {stack.status}, so its resources may not match its template.")
    secrets = _secrets(loaded, stack.processed, ())
    loaded = replace(loaded, inputs=replace(loaded.inputs, account_id=loaded.inputs.account_id or stack.account_id))
    new = loaded.expand(fallback=stack.parameters, fallback_resolved=dict(_ssm_values_now(loaded, stack)))
    lookup = _lookup(new.values)
    values = {key: stack.value(key) for key in stack.parameters}
    values |= {"AWS::Region": loaded.aws.region, "AWS::AccountId": stack.account_id}
    written: Json = None
    origins: Origins = {}
    if stack.original:
        with suppress(ExpansionError, Unresolved):  # Without it the plan can only be more alarming.
            expansion = apply_macros(stack.original.tree, values, macro_name=loaded.inputs.macro_name)
            written, origins = unrolled(expansion.template, values.get, secrets), expansion.origins
    with faults_in(loaded.document, new.expansion.origins):
        target = unrolled(new.expansion.template, lookup, secrets)
    with faults_in(stack.processed, {}):
        version = resolve(comparable(stack.processed.tree, written, target), values.get, origins, secrets)
    return Sides(version, new, lookup, secrets, stack.resources)


def _ssm_values_now(loaded: Loaded, stack: Stack) -> Iterator[tuple[str, str]]:
    """An update reads Parameter Store afresh, so the stack's ResolvedValue is only the old value."""
    declared = loaded.document.section("Parameters")
    for name, key in stack.parameters.items():
        if key and is_ssm(declared.get(name)) and not loaded.inputs.resolve_ssm:
            try:
                yield name, loaded.aws.ssm_value(key)
            except AwsError as error:
                _warn(loaded.document, f"The next value of parameter {name} is not known. {error.message}")


def _secrets(loaded: Loaded, old: Document, overrides: tuple[Given, ...]) -> set[str]:
    """A parameter that is NoEcho in either template is secret in both."""
    documents = (loaded.document, old)
    names = {name for each in documents for name, body in each.section("Parameters").items() if is_secret(body)}
    for given in (*loaded.config.overrides, *loaded.inputs.from_files, *loaded.inputs.parameters, *overrides):
        if given.name in names and given.text:
            for document in documents:
                document.source.conceal(given.text)
    return names


def _lookup(values: Values) -> Lookup:
    """Unlike the macro, a comparison may read NoEcho values, and can do without any value."""

    @cache
    def lookup(name: str) -> Json:
        declaration = section(values.document.section("Parameters"), name)
        value, text = None, values.texts.get(name, declaration.get("Default"))
        if not is_secret(declaration):
            with suppress(InputError):
                value = values.get(name)
        elif not is_ssm(declaration):
            value = text
        else:
            value = (
                _secret_ssm(values.aws, name, str(text)) if text and values.resolve_ssm else values.resolved.get(name)
            )
        return Stored(str(text)) if value is None and text and is_ssm(declaration) else value

    return lookup


def _secret_ssm(aws: Aws, name: str, key: str) -> str:
    try:
        return aws.ssm_value(key)
    except AwsError as error:  # Its message would quote the SSM name, which is the NoEcho value.
        raise AwsError(f"The SSM value of parameter {name} cannot be read. Check its name and your access.") from error


def warn_of_blind_spots(document: Document, sides: Sides, new: Version) -> None:
    if names := sorted(sides.old.assumed & new.assumed):
        fix = "If one changes, give it with -p Key=Value."
        _warn(document, f"These parameters are not known, and are taken to stay the same: {', '.join(names)}.", fix)
    if has_other_macros(sides.new.expansion.template):
        _warn(document, "The template uses other macros, and what they make is not compared.")
    if names := [name for name, entry in new.resources.items() if deployed_type(entry.type) == NESTED_STACK]:
        _warn(document, f"The templates of these nested stacks are not compared: {', '.join(names)}.", "Plan each.")
    properties = [entry.properties for entry in new.resources.values()]
    if sides.deployed is None and any(reads_latest_ssm(node) for _, node in walk(properties)):
        _warn(document, "{{resolve:ssm:...}} without a version is taken to stay the same.", "Add the version.")


def _warn(document: Document, cause: str, fix: str = "") -> None:
    report(Finding(document.name, document.source.masked(cause), fix, severity="warning"))


@contextmanager
def faults_in(document: Document, origins: Origins) -> Iterator[None]:
    try:
        yield
    except Unresolved as error:
        loops: dict[Path, Path] = {copy: (copy[0], origin.loop) for copy, origin in origins.items()}
        path = loops.get(error.path, error.path)
        raise InputError(document.finding(path, error.fault.cause, error.fault.fix)) from None

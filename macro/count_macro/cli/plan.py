"""`count-macro plan`: what deploying a template would add, change, replace and remove."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, cast

import click

from ..changes.differences import reads_latest_ssm
from ..changes.preview import Preview
from ..changes.report import as_data, as_lines
from ..changes.resolution import Lookup
from ..changes.schemas import NESTED_STACK
from ..changes.serverless import deployed_type
from ..changes.stacks import comparable, has_other_macros
from ..changes.symbols import leaves
from ..changes.versions import Origins, Version, resolve, unrolled
from ..engine.diagnostics import ExpansionError, Fault, shorten
from ..engine.parameters import is_secret, is_ssm
from ..engine.transforms import apply_macros
from ..engine.values import Json
from ..files.errors import Finding, InputError
from ..files.parameters import Given
from ..files.templates import Document, read_template
from ..files.writing import to_yaml
from .aws import AwsError
from .deployed import Stack, read_stack
from .inputs import Expanded, Inputs, Loaded, assignments, input_options
from .reporting import DESTRUCTIVE, format_option, report
from .values import Values


class _Sides(NamedTuple):
    """`deployed` names the resources of the stack, if `old` is one."""

    old: Version
    new: Expanded
    lookup: Lookup
    secrets: Collection[str]
    deployed: Collection[str] | None = None


@click.command()
@click.argument("template")
@click.option("--from", "old_template", metavar="OLD", help="Compare with this template.")
@click.option(
    "--from-parameter",
    "old_parameters",
    metavar="KEY=VALUE",
    multiple=True,
    callback=assignments,
    help="A parameter's value for the old template alone.",
)
@click.option("--stack", metavar="NAME", help="Compare with this deployed stack. Nothing is changed.")
@format_option("text", "json", default="text", help="Default: text.")
@input_options
def plan(
    template: str,
    old_template: str | None,
    old_parameters: tuple[Given, ...],
    stack: str | None,
    output_format: str,
    inputs: Inputs,
) -> None:
    """Show what deploying TEMPLATE would add, change, replace and remove.

    Exits with 3 if a resource is, or may be, replaced or removed.

    \b
    Examples:
      count-macro plan new.yaml --from old.yaml
      count-macro plan web.yaml --from web.yaml --from-parameter Size=5 -p Size=2
      count-macro plan web.yaml --stack web -p Size=2
    """
    if bool(old_template) == bool(stack):
        raise click.UsageError("Give either --from OLD or --stack NAME.")
    if stack and old_parameters:
        raise click.UsageError("--from-parameter goes with --from: a stack has its own values.")
    if old_template == "-" and "-" in (template, *inputs.parameters_files):
        raise click.UsageError("Only one input can come from standard input.")
    loaded = inputs.load(template)
    sides = _with_stack(loaded, stack) if stack else _with_file(loaded, old_template or "", old_parameters)
    expand = partial(apply_macros, values=sides.new.values, macro_name=inputs.macro_name)
    region = sides.lookup("AWS::Region")
    preview = Preview(sides.old, loaded.document.tree, expand, sides.lookup, sides.secrets, region, sides.deployed)
    with _faults_in(loaded.document):
        new = preview.version(sides.new.expansion)
    result = preview.plan(new)
    _warn_of_blind_spots(loaded.document, sides, new)
    spell = _json_entries if loaded.document.source.text.lstrip().startswith("{") else to_yaml
    data = as_data(result, preview.hints(sides.new.expansion, new, result), spell)
    if output_format == "json":
        click.echo(json.dumps(data, indent=2))
    else:
        text = "\n".join(click.style(line, fg="red") if grave else line for line, grave in as_lines(data))
        click.echo(text, color=False if os.environ.get("NO_COLOR") else None)
    click.get_current_context().exit(DESTRUCTIVE if result.destructive else 0)


def _json_entries(mapping: Json) -> str:
    return json.dumps(mapping)[1:-1]


def _with_file(loaded: Loaded, path: str, overrides: tuple[Given, ...]) -> _Sides:
    if path != "-" and any(Path(path).parent.glob("samconfig.*")):
        before = replace(loaded.inputs.load(path), aws=loaded.aws)
    else:
        before = replace(loaded, document=read_template(path))
    declared = before.document.section("Parameters")
    for given in overrides:
        if given.name not in declared:
            cause = f"{before.document.name} has no parameter {shorten(given.name)}."
            raise InputError(given.finding(cause, f"It has: {shorten(', '.join(declared), 300) or 'none'}."))
    secrets = _secrets(loaded, before.document, overrides)
    old = before.expand(overrides=overrides, also_declared=loaded.document.section("Parameters"))
    new = loaded.expand(also_declared=declared)
    with _faults_in(before.document):
        version = resolve(old.expansion.template, _lookup(old.values), old.expansion.origins, secrets)
    return _Sides(version, new, _lookup(new.values), secrets)


def _with_stack(loaded: Loaded, name: str) -> _Sides:
    stack = read_stack(loaded.aws, name)
    if stack.status.endswith(("_IN_PROGRESS", "_FAILED")):
        _warn(stack.processed, f"The stack is {stack.status}, so its resources may not match its template.")
    secrets = _secrets(loaded, stack.processed, ())
    loaded = replace(loaded, inputs=replace(loaded.inputs, account_id=loaded.inputs.account_id or stack.account_id))
    # None keeps a NoEcho value as it is in the stack: unknown, and not the Default.
    fallback = cast(Mapping[str, str], stack.parameters)
    new = loaded.expand(fallback=fallback, fallback_resolved=dict(_ssm_values_now(loaded, stack)))
    lookup = _lookup(new.values)
    values = {key: stack.value(key) for key in stack.parameters}
    values |= {"AWS::Region": loaded.aws.region, "AWS::AccountId": stack.account_id}
    written: Json = None
    origins: Origins = {}
    if stack.original:
        with suppress(ExpansionError, Fault):  # Without it the plan can only be more alarming.
            expansion = apply_macros(stack.original.tree, values, macro_name=loaded.inputs.macro_name)
            written, origins = unrolled(expansion.template, values.get, secrets), expansion.origins
    with _faults_in(loaded.document):
        target = unrolled(new.expansion.template, lookup, secrets)
    with _faults_in(stack.processed):
        version = resolve(comparable(stack.processed.tree, written, target), values.get, origins, secrets)
    return _Sides(version, new, lookup, secrets, stack.resources)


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
        declaration = values.document.section("Parameters").get(name, {})
        if is_secret(declaration):
            value = values.texts.get(name, declaration.get("Default"))
            if not is_ssm(declaration):
                return value
            return values.resolved.get(name) if value is None or not values.resolve_ssm else _secret_ssm(values, name)
        try:
            return values.get(name)
        except InputError:
            return None

    return lookup


def _secret_ssm(values: Values, name: str) -> str:
    try:
        return values.aws.ssm_value(values.texts.get(name) or str(values.document.tree["Parameters"][name]["Default"]))
    except AwsError as error:  # Its message would quote the SSM name, which is the NoEcho value.
        raise AwsError(f"The SSM value of parameter {name} cannot be read. Check its name and your access.") from error


def _warn_of_blind_spots(document: Document, sides: _Sides, new: Version) -> None:
    if names := sorted(sides.old.assumed & new.assumed):
        fix = "If one changes, give it with -p Key=Value."
        _warn(document, f"These parameters are not known, and are taken to stay the same: {', '.join(names)}.", fix)
    if has_other_macros(sides.new.expansion.template):
        _warn(document, "The template uses other macros, and what they make is not compared.")
    if names := [name for name, entry in new.resources.items() if deployed_type(entry.type) == NESTED_STACK]:
        _warn(document, f"The templates of these nested stacks are not compared: {', '.join(names)}.", "Plan each.")
    properties = [entry.properties for entry in new.resources.values()]
    if sides.deployed is None and any(reads_latest_ssm(leaf) for _, leaf in leaves(properties)):
        _warn(document, "{{resolve:ssm:...}} without a version is taken to stay the same.", "Add the version.")


def _warn(document: Document, cause: str, fix: str = "") -> None:
    report(Finding(document.name, document.source.masked(cause), fix, severity="warning"))


@contextmanager
def _faults_in(document: Document) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise InputError(document.finding(("Resources",), fault.cause, fault.fix)) from None
    except RecursionError:
        cause = "The conditions depend on each other too deeply."
        raise InputError(document.finding(("Conditions",), cause, "Shorten the chain.")) from None

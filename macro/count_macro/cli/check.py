"""`count-macro check`."""

import re
from collections.abc import Collection, Iterator

import click

from ..engine.compatibility import MACRO_NAME
from ..files.errors import Finding, InputError
from ..files.source import read_text
from .checks import names
from .checks.lint import LEVELS, Linter
from .checks.loops import left_as_data, transform_faults
from .inputs import Inputs, Loaded
from .options import input_options
from .reporting import FAULT, as_json, format_option, print_findings, report, take_findings, wants_json

_SHARED_NAME_RULES = ("E3019", "E6103")  # cfn-lint's own, which know fewer types.


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@format_option("text", "json", default="text", help="With json, the findings go to standard output.")
@click.option("--lint-config", metavar="FILE", help="cfn-lint's configuration. Default: .cfnlintrc.")
@click.option(
    "--non-zero-exit-code", "fail_from", type=click.Choice(LEVELS), help="The mildest cfn-lint finding that fails."
)
@click.option("--skip-unrelated", is_flag=True, help="Pass over files that are no templates with loops.")
@input_options
def check(
    files: tuple[str, ...],
    output_format: str,
    lint_config: str | None,
    fail_from: str | None,
    skip_unrelated: bool,
    inputs: Inputs,
) -> None:
    """Expand and lint templates, with findings at source lines.

    \b
    Examples:
      count-macro check template.yaml
      count-macro check stacks/*.yaml -p InstanceCount=3 --format json
    """
    templates, checked = [], 0
    for path in dict.fromkeys(files):
        try:
            if not skip_unrelated or path == "-" or _may_have_loops(read_text(path), inputs.macro_name):
                checked += 1
                templates.append(inputs.load(path))
        except InputError as error:
            report(*error.findings)
    declared = {name for loaded in templates for name in loaded.document.section("Parameters")}
    # A file that could not be read may be the one that declares a name.
    declared |= {given.name for given in inputs.parameters} if len(templates) < checked else set()
    linters: dict[str | None, Linter] = {}
    for loaded in templates:
        try:
            region = inputs.region or loaded.config.region
            linters[region] = linters.get(region) or Linter(lint_config, fail_from, region)
            for finding in _findings(loaded, declared, linters[region]):
                report(finding)
        except InputError as error:
            report(*error.findings)
    findings = take_findings()
    errors = sum(finding.severity == "error" for finding in findings)
    if wants_json():
        click.echo(as_json(findings))
    else:
        print_findings(findings)
        counts = {"file": checked, "error": errors, "warning": len(findings) - errors}
        click.echo("Checked {}: {}, {}.".format(*(f"{n} {word}{'s' * (n != 1)}" for word, n in counts.items())))
    click.get_current_context().exit(FAULT if errors else 0)


def _may_have_loops(text: str, macro_name: str | None) -> bool:
    """Judged from the text, so that a broken template is checked and a file of another kind is never parsed."""
    loop = rf"""\b(?:(?:Count|ForEach|ExplodeMap)["']?\s*:|{re.escape(macro_name or MACRO_NAME)}\b)"""
    return bool(re.search(r"""(?m)^ *["']?Resources["']?\s*:|"Resources"\s*:""", text)) and all(
        re.search(pattern, text) for pattern in (loop, r"\w::\w")
    )


def _findings(loaded: Loaded, declared: Collection[str], linter: Linter) -> Iterator[Finding]:
    expanded = loaded.expand(also_declared=declared, trace=True)
    yield from transform_faults(expanded, loaded.inputs.macro_name)
    yield from left_as_data(expanded)
    shared = list(names.shared_names(expanded, linter.region))
    yield from shared
    if not linter.ignores(loaded.document.name):
        reported = {finding.path[:2] for finding in shared}
        for finding in linter.findings(expanded):
            if finding.rule not in _SHARED_NAME_RULES or finding.path[:2] not in reported:
                yield finding

"""`count-macro check`."""

import os

import click

from ..aws.client import AwsError
from ..batch.check import check_folders
from ..commands.check.formats import as_annotation, as_sarif
from ..commands.check.lint import LEVELS
from ..commands.check.run import Checked, Checker
from ..core.diagnostics import counted
from ..inputs.loader import Inputs
from ..reporting.escaping import json_text, printable
from ..reporting.findings import Finding, InputError
from .options import FILE, input_options
from .output import FAULT, as_json, format_option, print_findings, progress


@click.command()
@click.argument("files", metavar="PATH...", type=FILE, nargs=-1, required=True)
@format_option("text", "json", "github", "sarif", default="text", help="Default: text, with the findings on stderr.")
@click.option("--lint-config", metavar="FILE", type=FILE, help="cfn-lint's configuration. Default: .cfnlintrc.")
@click.option(
    "--non-zero-exit-code",
    "fail_from",
    type=click.Choice(LEVELS),
    help="The mildest cfn-lint finding that fails. Default: informational.",
)
@click.option("--skip-unrelated", is_flag=True, help="Pass over files that do not use the macro.")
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

    A folder stands for every root template under it, in each environment of its samconfig.

    \b
    Examples:
      count-macro check template.yaml
      count-macro check .
      count-macro check stacks/*.yaml -p InstanceCount=3 --format json
    """
    try:
        with progress() as doing:
            if any(map(os.path.isdir, files)):
                checked = check_folders(files, inputs, lint_config, fail_from, doing)
            else:
                checked = Checker(lint_config, fail_from, doing).files(files, inputs, skip_unrelated=skip_unrelated)
    except InputError as error:
        checked = Checked(0, list(error.findings))
    except AwsError as error:
        if output_format == "text":
            raise
        checked = Checked(len(files), [*error.findings, Finding("", error.message, "")])
    report(checked, output_format)
    click.get_current_context().exit(FAULT if checked.errors else 0)


def report(checked: Checked, output_format: str) -> None:
    if output_format == "json":
        click.echo(as_json(checked.findings))
    elif output_format == "sarif":
        click.echo(json_text(as_sarif(checked.findings)))
    elif output_format == "github":
        click.echo("\n".join([*map(as_annotation, checked.findings), _total(checked)]))
    else:
        print_findings(checked.findings)
        click.echo(_total(checked))


def _total(checked: Checked) -> str:

    errors, warnings = counted(checked.errors, "error"), counted(len(checked.findings) - checked.errors, "warning")
    files = counted(checked.files, "file")
    if set(checked.environments) - {"default"}:
        files += printable(f" in {', '.join(checked.environments)}")
    return f"Checked {files}: {errors}, {warnings}."

"""`count-macro check`."""

import click

from ..commands.check.formats import as_annotation, as_sarif
from ..commands.check.lint import LEVELS
from ..commands.check.run import check_files
from ..inputs.loader import Inputs
from ..reporting.escaping import json_text
from .options import FILE, input_options
from .output import FAULT, as_json, format_option, print_findings, progress


@click.command()
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@format_option("text", "json", "github", "sarif", default="text", help="All but text put findings on standard output.")
@click.option("--lint-config", metavar="FILE", type=FILE, help="cfn-lint's configuration. Default: .cfnlintrc.")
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
    with progress() as doing:
        checked = check_files(
            files, inputs, lint_config=lint_config, fail_from=fail_from, skip_unrelated=skip_unrelated, doing=doing
        )
    if output_format == "json":
        click.echo(as_json(checked.findings))
    elif output_format == "sarif":
        click.echo(json_text(as_sarif(checked.findings)))
    else:
        if output_format == "github":
            click.echo("".join(f"{as_annotation(finding)}\n" for finding in checked.findings), nl=False)
        else:
            print_findings(checked.findings)
        counts = {"file": checked.files, "error": checked.errors, "warning": len(checked.findings) - checked.errors}
        click.echo("Checked {}: {}, {}.".format(*(f"{n} {word}{'s' * (n != 1)}" for word, n in counts.items())))
    click.get_current_context().exit(FAULT if checked.errors else 0)

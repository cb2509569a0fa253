"""`count-macro plan`."""

import os
from typing import Any

import click

from ..batch.plan import following_renames, plan_folders
from ..commands.plan.report.data import as_data
from ..commands.plan.report.markdown import as_markdown
from ..commands.plan.report.model import Report
from ..commands.plan.report.text import Tone, as_lines
from ..commands.plan.request import Request
from ..commands.plan.run import plan_update
from ..reporting.escaping import json_text
from .options import FILE, assignments, input_options
from .output import DESTRUCTIVE, FAULT, colour, format_option, print_findings, progress

_STYLES: dict[Tone, dict[str, Any]] = {
    "heading": {"bold": True},
    "good": {"fg": "green"},
    "notable": {"fg": "yellow"},
    "grave": {"fg": "red"},
}


@click.command()
@click.argument("paths", metavar="PATH...", type=FILE, nargs=-1, required=True)
@click.option("--from", "old", metavar="OLD", type=FILE, help="Compare with a git revision (git:REV), or a template.")
@click.option(
    "--from-parameter",
    "old_parameters",
    metavar="KEY=VALUE",
    multiple=True,
    callback=assignments,
    help="A parameter's value for the old side alone.",
)
@click.option(
    "--from-parameters-file",
    "old_parameters_files",
    metavar="FILE",
    type=FILE,
    multiple=True,
    help="The old side's values, in place of --parameters-file.",
)
@click.option(
    "--stack",
    metavar="[NAME]",
    is_flag=False,
    flag_value="",
    help="Compare with a deployed stack. Default: the samconfig's stack_name.",
)
@click.option(
    "--allow",
    metavar="PATTERN",
    multiple=True,
    help="An expected loss, by its name in the plan; * is any text. Repeat it for each.",
)
@click.option(
    "--trust-macro",
    "trusted_macros",
    metavar="NAME",
    multiple=True,
    help="Another macro, which you know does not rename, replace or remove resources.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["possible", "certain"]),
    default="possible",
    help='With certain, what only "may be" lost, or "may fail", passes. Default: possible.',
)
@click.option(
    "--macro-function",
    metavar="NAME_OR_ARN",
    help="With --stack, the macro's Lambda function. Default: the one in the outputs of the stack count-macro.",
)
@click.option("-v", "--verbose", is_flag=True, help="Give each resource a row of its own.")
@format_option("text", "json", "markdown", default="text", help="Default: text.")
@input_options
def plan(paths: tuple[str, ...], fail_on: str, output_format: str, verbose: bool, **options: Any) -> None:
    """Show what a deployment would add, change, replace and remove.

    Compares with --from or --stack, and changes nothing. A folder stands for every root template under it. With a
    folder or several paths, every environment is planned.

    Exits with 3 if the update fails or may fail, or if it has a loss that is not approved or allowed.

    \b
    Examples:
      count-macro plan web.yaml --from git:origin/main
      count-macro plan . --from git:origin/main --format markdown
      count-macro plan web.yaml --from web.yaml --from-parameter Size=5 -p Size=2
      count-macro plan web.yaml --stack web -p Size=2
      count-macro plan web.yaml --stack web --allow 'Worker*' --format markdown
    """
    request = Request(paths[0], **options, certain_only=fail_on == "certain")
    if len(paths) == 1 and not os.path.isdir(paths[0]):
        report = Report([plan_update(following_renames(request))])
    else:
        with progress() as doing:
            report = plan_folders(paths, request, doing)
    _show(report, output_format, verbose)


def _show(report: Report, output_format: str, verbose: bool) -> None:
    """Prints the report, and exits with the worst code of its plans."""
    if output_format == "json":
        click.echo(json_text(as_data(report)))
    elif output_format == "markdown":  # It is for a file or a web page, and so UTF-8 whatever the terminal's is.
        click.echo(as_markdown(report, verbose).encode(), nl=False)
    else:
        lines = as_lines(report, verbose)
        styled = (click.style(text, **_STYLES[tone]) if tone in _STYLES else text for text, tone in lines)
        click.echo("\n".join(styled), color=colour())
    print_findings(report.findings)
    if report.unplanned:
        click.get_current_context().exit(FAULT)
    click.get_current_context().exit(DESTRUCTIVE if report.fails else 0)

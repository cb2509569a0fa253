"""`count-macro plan`."""

from typing import Any

import click

from ..commands.plan.report.data import as_data
from ..commands.plan.report.markdown import as_markdown
from ..commands.plan.report.text import Tone, as_lines
from ..commands.plan.run import Request, plan_update
from ..inputs.loader import Inputs
from ..inputs.parameter_files import Given
from ..reporting.escaping import json_text
from .options import FILE, assignments, input_options
from .output import DESTRUCTIVE, colour, format_option, print_findings

_STYLES: dict[Tone, dict[str, Any]] = {
    "heading": {"bold": True},
    "good": {"fg": "green"},
    "notable": {"fg": "yellow"},
    "grave": {"fg": "red"},
}


@click.command()
@click.argument("template", type=FILE)
@click.option("--from", "old_template", metavar="OLD", type=FILE, help="Compare with this template.")
@click.option(
    "--from-parameter",
    "old_parameters",
    metavar="KEY=VALUE",
    multiple=True,
    callback=assignments,
    help="A parameter's value for the old template alone.",
)
@click.option("--stack", metavar="NAME", help="Compare with this deployed stack. Nothing is changed.")
@click.option(
    "--allow",
    metavar="PATTERN",
    multiple=True,
    help="An expected loss, by its name in the plan; * is any text. Repeat it for each.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["possible", "certain"]),
    default="possible",
    help='With certain, what only "may be" lost does not fail. Default: possible.',
)
@format_option("text", "json", "markdown", default="text", help="Default: text.")
@input_options
def plan(
    template: str,
    old_template: str | None,
    old_parameters: tuple[Given, ...],
    stack: str | None,
    allow: tuple[str, ...],
    fail_on: str,
    output_format: str,
    inputs: Inputs,
) -> None:
    """Show what deploying TEMPLATE would add, change, replace and remove.

    Exits with 3 if a resource is, or may be, replaced or removed, unless --allow or --fail-on lets that pass.

    \b
    Examples:
      count-macro plan new.yaml --from old.yaml
      count-macro plan web.yaml --from web.yaml --from-parameter Size=5 -p Size=2
      count-macro plan web.yaml --stack web -p Size=2
      count-macro plan web.yaml --stack web --allow 'Worker*' --format markdown
    """
    result = plan_update(Request(template, inputs, old_template, old_parameters, stack, allow, fail_on == "certain"))
    if output_format == "json":
        click.echo(json_text(as_data(result)))
    elif output_format == "markdown":  # It is for a file or a web page, and so UTF-8 whatever the terminal's is.
        click.echo(as_markdown(result).encode(), nl=False)
    else:
        lines = (click.style(text, **_STYLES[tone]) if tone in _STYLES else text for text, tone in as_lines(result))
        click.echo("\n".join(lines), color=colour())
    print_findings(result.warnings)
    click.get_current_context().exit(DESTRUCTIVE if result.fails else 0)

"""`count-macro doctor`."""

import click

from ..aws.client import Aws
from ..commands.doctor.examination import examine
from ..reporting.escaping import json_text, printable
from .options import aws_options
from .output import FAULT, format_option, print_findings, progress


@click.command()
@format_option("text", "json", default="text", help="Default: text.")
@aws_options
def doctor(output_format: str, region: str | None, profile: str | None, macro_name: str | None) -> None:
    """Check the macro in an AWS account, without creating a resource.

    Asks the macro for its version. Makes change sets from built-in templates, compares each result with the local
    expansion, and deletes them.

    \b
    Example:
      count-macro doctor --region eu-west-1 --profile staging
    """
    with progress() as show:
        show("Waiting for change sets")
        diagnosis = examine(Aws(profile, region), macro_name)
    if output_format == "json":
        click.echo(json_text(diagnosis.as_data()))
    else:
        for check in diagnosis.checks:
            click.echo(f"{check.status}: {check.name}")
            if check.detail:
                click.echo(f"    {printable(check.detail)}")
            if check.fix:
                click.echo(f"    fix: {check.fix}")
        click.echo(printable(diagnosis.message))
    print_findings(diagnosis.left_behind)
    click.get_current_context().exit(0 if diagnosis.status == "ok" and not diagnosis.left_behind else FAULT)

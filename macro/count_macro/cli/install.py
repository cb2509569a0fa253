"""`count-macro install` and `count-macro uninstall`."""

from typing import Any

import click

from ..aws.macro_stack import DEFAULT_STACK_NAME
from ..commands.install import run
from ..commands.install.request import Options, places
from ..reporting.escaping import printable
from .options import FILE, assignments, check_region
from .output import print_findings


def _check_regions(context: click.Context, option: click.Parameter, regions: tuple[str, ...]) -> tuple[str, ...]:
    for region in regions:
        check_region(context, option, region)
    return regions


_REGIONS = click.option(
    "--region",
    "regions",
    metavar="REGION",
    multiple=True,
    callback=_check_regions,
    help="Repeat it for each region. Default: as the AWS CLI finds it.",
)
_PROFILE = click.option("--profile", metavar="NAME", help="The AWS profile. Default: as the AWS CLI finds it.")
_STACK_NAME = click.option("--stack-name", metavar="NAME", help=f"The macro's stack. Default: {DEFAULT_STACK_NAME}.")


@click.command(context_settings={"ignore_unknown_options": True})
@_REGIONS
@_PROFILE
@_STACK_NAME
@click.option(
    "-p",
    "--parameter",
    "parameters",
    metavar="KEY=VALUE",
    multiple=True,
    callback=assignments,
    help="A parameter of the macro's stack. One that is not given keeps its value.",
)
@click.option("--python", metavar="COMMAND", help="The Python whose version the function gets. Default: this one.")
@click.option("--allow-downgrade", is_flag=True, help="Replace a newer version of the macro.")
@click.option("--config-file", metavar="FILE", type=FILE, help="A SAM configuration for the macro. Default: none.")
@click.option("--config-env", metavar="NAME", help="The environment in that file. Default: default.")
@click.argument("sam_arguments", metavar="[OPTIONS OF SAM DEPLOY]", nargs=-1, type=click.UNPROCESSED)
def install(**options: Any) -> None:
    """Deploy this version of the macro to an AWS account.

    It upgrades an older one. It needs the SAM CLI, and reads nothing from the current folder. Other options, such as
    --tags and --s3-bucket, go to `sam deploy`.

    \b
    Examples:
      count-macro install --region eu-west-1 --region us-east-1
      count-macro install --profile prod -p LogRetentionDays=90
    """
    print_findings(run.install(Options(**options), _say))


@click.command()
@_REGIONS
@_PROFILE
@_STACK_NAME
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
def uninstall(regions: tuple[str, ...], profile: str | None, stack_name: str | None, yes: bool) -> None:
    """Delete the macro's stack, after asking.

    \b
    Example:
      count-macro uninstall --region eu-west-1
    """

    def confirm(question: str) -> None:
        if not yes:
            click.confirm(printable(question), abort=True)

    run.uninstall(places(regions or [None], profile), stack_name or DEFAULT_STACK_NAME, confirm, _say)


def _say(line: str) -> None:
    click.echo(printable(line))

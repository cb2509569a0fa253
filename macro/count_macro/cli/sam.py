"""`count-macro sam`."""

import click

from ..commands.sam.run import run_on_copies
from .options import macro_name_option
from .output import print_findings


@click.command(
    no_args_is_help=True, context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@macro_name_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def sam(context: click.Context, macro_name: str | None, arguments: tuple[str, ...]) -> None:
    """Expand the template, and run the SAM CLI on the result.

    ARGUMENTS are those of sam, which then sees every copy. The exit code is sam's.

    \b
    Examples:
      count-macro sam build
      count-macro sam deploy --stack-name web
      count-macro sam local invoke FnOrders
      count-macro sam sync --watch --stack-name dev
    """
    context.exit(run_on_copies(arguments, macro_name, print_findings))

"""The command group, and how a command's failure becomes a message and an exit code."""

from typing import Any

import click

from ..files.errors import Finding, InputError
from .check import check
from .doctor import doctor
from .expand import expand
from .plan import plan
from .reporting import FAULT, print_findings, report, take_findings, wants_json


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            report(*error.findings)
            ctx.exit(FAULT)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of the output has gone.
        except OSError as error:
            report(Finding(str(error.filename or "<stdout>"), f"{error.strerror}.", ""))
            ctx.exit(FAULT)
        except click.UsageError as error:
            if error.message.startswith("Got unexpected extra argument"):  # click quotes it, and it may be a secret.
                message = "Got an extra argument. Write -p before each Key=Value, and quote a value with spaces."
                raise click.UsageError(message, error.ctx) from None
            raise
        except click.ClickException as error:
            if not wants_json():
                raise
            report(Finding("", error.format_message(), ""))
            ctx.exit(error.exit_code)
        finally:
            print_findings(take_findings())


@click.group(
    cls=_Commands, commands=[expand, check, plan, doctor], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="count-macro")
def main() -> None:
    """See what CountMacro will do to a template before you deploy it.

    \b
    Examples:
      count-macro expand template.yaml -p InstanceCount=3
      count-macro check template.yaml
      count-macro plan template.yaml --stack web -p InstanceCount=2
      count-macro doctor --region eu-west-1

    Exit codes: 0 success, 1 a fault in the input, 2 wrong usage, 3 a destructive plan.
    """

"""The command group, and how a command's failure becomes a message and an exit code."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from ..aws.client import AwsError
from ..reporting.escaping import printable
from ..reporting.findings import Failure, Finding, InputError, Interrupted, UsageError
from ..version import VERSION
from .options import refuse_repeats
from .output import FAULT, print_findings, wants_json

# The module of each command. Only the one that runs is imported, which halves the time to start.
_MODULES = {name: name for name in ("check", "doctor", "expand", "fold", "install", "plan", "sam")}
_MODULES["uninstall"] = "install"


class _Commands(click.Group):
    """Runs a command, and ends it with a message for whatever it raises."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:  # For a slip, click suggests one of them all.
            self.add_command(getattr(import_module(f".{_MODULES[name]}", __package__), name))
        return self.commands.get(cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, arguments, ctx)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Failure as failure:
            raise self._ending(ctx, failure) from None
        except BrokenPipeError:
            raise  # click ends quietly when the reader of the output has gone.
        except OSError as error:
            print_findings([Finding(str(error.filename or "<stdout>"), f"{error.strerror}.", "")])
            ctx.exit(FAULT)
        except click.UsageError as error:
            if error.message.startswith("Got unexpected extra argument"):  # click quotes it, and it may be a secret.
                message = "Got an extra argument. Write -p before each Key=Value, and quote a value with spaces."
                raise click.UsageError(message, error.ctx) from None
            raise

    def _ending(self, ctx: click.Context, failure: Failure) -> Exception:
        """Prints what the command found, and gives the exception with which click says the rest."""
        if isinstance(failure, AwsError) and wants_json():
            failure = InputError(*failure.findings, Finding("", failure.message, ""))
        print_findings(failure.findings)
        if isinstance(failure, UsageError):
            name = ctx.invoked_subcommand or ""
            return click.UsageError(printable(failure.message), click.Context(self.commands[name], ctx, name))
        if isinstance(failure, Interrupted):
            return click.Abort()
        return click.ClickException(printable(failure.message)) if failure.message else click.exceptions.Exit(FAULT)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION)
def main() -> None:
    """See what CountMacro will do to a template before you deploy it.

    \b
    Examples:
      count-macro expand template.yaml -p InstanceCount=3
      count-macro check template.yaml
      count-macro plan template.yaml --stack web -p InstanceCount=2
      count-macro fold template.yaml
      count-macro sam build
      count-macro install --region eu-west-1
      count-macro doctor --region eu-west-1

    Exit codes: 0 success, 1 a fault in the input, 2 wrong usage, 3 a plan that does not pass.
    """
    atexit.register(gc.freeze)  # Collecting cfn-lint's modules, only to exit, takes a fifth of a small run.
    gc.set_threshold(20_000)  # A parsed file is many small objects, which the default of 700 looks at again and again.
    for stream in (sys.stdout, sys.stderr):  # A name that the terminal's encoding lacks is shown escaped.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

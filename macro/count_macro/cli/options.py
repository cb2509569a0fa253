"""The options that the commands share."""

import copy
import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

import click

from ..documents.reader import SURROGATE
from ..inputs.loader import Inputs
from ..inputs.parameter_files import Given
from ..reporting.escaping import printable

Command = Callable[..., Any]
FILE = click.Path(readable=False)  # Only so that a shell completes file names: the reader says what is wrong.


def assignments(context: click.Context, option: click.Parameter, texts: Iterable[str]) -> tuple[Given, ...]:
    """The callback of a repeatable Key=Value option. Its error quotes nothing, since that might be a secret."""
    pairs = [text.partition("=") for text in texts]
    if not all(name and equals for name, equals, _ in pairs):
        raise click.BadParameter("Write it as Key=Value.", context, option)
    if SURROGATE.search("".join(map("".join, pairs))):
        raise click.BadParameter("A value is not valid text in this terminal's encoding.", context, option)
    chosen = {name: value for name, _, value in pairs}
    for name, _, value in pairs:
        if value != chosen[name]:
            raise click.BadParameter(f"{printable(name)} is given two values. Give one.", context, option)
    return tuple(Given(name, value, option.opts[0]) for name, _, value in pairs)


def refuse_repeats(command: click.Command, arguments: list[str], context: click.Context) -> None:
    """Of an option that takes one value, click would keep the last in silence."""
    counting = copy.copy(command)
    counting.params = [copy.copy(option) for option in command.params]
    singles = [each for each in counting.params if isinstance(each, click.Option) and not each.multiple]
    for option in singles:
        option.multiple = True
    lenient = click.Context(counting, context, resilient_parsing=True, **command.context_settings)
    values, _, _ = counting.make_parser(lenient).parse_args(list(arguments))
    for option in singles:
        given = values.get(option.name or "")
        if isinstance(given, list) and len(set(given)) > 1 and not option.is_flag:
            message = f"{option.opts[-1]} takes one value, and is given several. Run the command once for each."
            raise click.UsageError(message, click.Context(command, context, command.name))


def _matching(pattern: str, example: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    def check(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(pattern, text):
            raise click.BadParameter(f"Give one such as {example}.", context, option)
        return text

    return check


check_region = _matching(r"[a-z]+(-[a-z]+)+-[0-9]+", "eu-west-1")
macro_name_option = click.option(
    "--macro-name", metavar="NAME", help="The macro's name in Transform. Default: CountMacro."
)
_AWS_OPTIONS = (
    click.option(
        "--region",
        metavar="REGION",
        callback=check_region,
        help="The AWS region. Default: as the SAM and AWS CLIs find it.",
    ),
    click.option("--profile", metavar="NAME", help="The AWS profile. Default: as the SAM and AWS CLIs find it."),
    macro_name_option,
)
_TEMPLATE_OPTIONS = (
    click.option(
        "-p",
        "--parameter",
        "parameters",
        metavar="KEY=VALUE",
        multiple=True,
        callback=assignments,
        help="A parameter's value. Repeat it for each.",
    ),
    click.option(
        "--parameters-file",
        "parameters_files",
        metavar="FILE",
        type=FILE,
        multiple=True,
        help="A JSON or YAML file of values. Of several, the last wins.",
    ),
    click.option("--config-file", metavar="FILE", type=FILE, help="The samconfig. Default: the template's own."),
    click.option("--config-env", metavar="NAME", help="The samconfig's environment. Default: default."),
    click.option("--resolve-ssm", is_flag=True, help="Look up the SSM-typed parameters that a loop needs."),
    click.option(
        "--account-id", metavar="ID", callback=_matching("[0-9]{12}", "123456789012"), help="For AWS::AccountId."
    ),
)


def aws_options(command: Command) -> Command:
    """Adds `region`, `profile` and `macro_name`."""
    return functools.reduce(lambda inner, option: option(inner), reversed(_AWS_OPTIONS), command)


def input_options(command: Command) -> Command:
    """Adds all shared options, and passes them to the command as `inputs`."""

    @functools.wraps(command)
    def bundled(**options: Any) -> Any:
        shared = {field.name: options.pop(field.name) for field in fields(Inputs) if field.name != "files"}
        return command(inputs=Inputs(**shared), **options)

    return functools.reduce(lambda inner, option: option(inner), reversed(_TEMPLATE_OPTIONS), aws_options(bundled))

"""`count-macro fold`."""

import os
import sys

import click

from ..batch import fold as folders
from ..commands.fold import report
from ..commands.fold.run import Options, fold_file
from ..documents.writer import names_folder
from ..reporting.escaping import json_text, printable
from ..reporting.secrets import Secrets
from .options import FILE, macro_name_option
from .output import FAULT, colour, format_option, print_findings, progress

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("template", type=FILE)
@click.option("--write", is_flag=True, help="Edit TEMPLATE itself.")
@click.option("-o", "--output", metavar="FILE", type=FILE, help="Write the folded template here, or to - for stdout.")
@click.option("--skip", metavar="NAME", multiple=True, help="Leave this loop out. Repeat it for each.")
@click.option("--tables", is_flag=True, help="Also fold entries that differ in more, such as rows of alarms.")
@format_option(
    "text", "json", default="text", help="Default: text. With json, the loops are listed in place of the diff."
)
@macro_name_option
def fold(
    template: str,
    write: bool,
    output: str | None,
    skip: tuple[str, ...],
    tables: bool,
    output_format: str,
    macro_name: str | None,
) -> None:
    """Rewrite the repeated parts of a template as loops.

    Prints a diff and changes nothing, unless --write or -o is given. Every logical ID stays as it is, and the result
    is proved to expand to the original. Given a folder, it lists what each template would save.

    \b
    Examples:
      count-macro fold template.yaml
      count-macro fold template.yaml --skip Alarm --write
    """
    if os.path.isdir(template):
        if write or output is not None:
            raise click.UsageError("A folder is only surveyed. Give one template with --write or -o.")
        _survey(template, Options(skip, tables, macro_name), output_format)
        return
    is_stream = template == "-" or (os.path.exists(template) and not os.path.isfile(template))
    if write and (output is not None or is_stream):
        raise click.UsageError("--write edits TEMPLATE, which must be a file. To write elsewhere, give only -o.")
    if output == "-" and output_format == "json":
        raise click.UsageError("-o - and --format json both need standard output. Give -o a file.")
    if output is not None and names_folder(output):
        raise click.BadParameter("It is a folder. Give a file's name.", param_hint="-o")
    target = None if output == "-" else output
    if write:
        target = template
    with progress() as doing:
        folding = fold_file(template, Options(skip, tables, macro_name), target, doing)
    if output_format == "json":
        click.echo(json_text(report.as_data(folding, target)))
        return
    if target is None:
        text = folding.result.source.text if output else report.diff(folding)
        _print(text, folding.original.source.secrets, is_diff=not output)
    click.echo("\n".join(map(printable, report.sentences(folding, "<stdout>" if output == "-" else target))), err=True)


def _survey(folder: str, options: Options, output_format: str) -> None:
    with progress() as doing:
        summaries, findings = folders.survey(folder, options, doing)
    if output_format == "json":
        click.echo(json_text({"templates": [each._asdict() for each in summaries]}))
    else:
        click.echo("\n".join(map(printable, folders.sentences(summaries))))
    print_findings(findings)
    click.get_current_context().exit(FAULT if findings else 0)


def _print(text: str, secrets: Secrets, *, is_diff: bool) -> None:
    """A pipe gets the very bytes, so that the diff applies. A terminal gets text that cannot act on it."""
    if not sys.stdout.isatty():
        click.echo(text.encode(errors="surrogateescape"), nl=False)
        return
    if not text:
        return
    for line in secrets.masked(text).removesuffix("\n").split("\n"):
        shown = printable(line.removesuffix("\r").replace("\ufeff", "").expandtabs(4))
        click.echo(click.style(shown, fg=_COLOURS.get(line[:1]) if is_diff else None), color=colour())

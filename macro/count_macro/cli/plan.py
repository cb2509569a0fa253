"""`count-macro plan`: what deploying a template would add, change, replace and remove."""

import json
from functools import partial

import click

from ..changes.preview import Preview
from ..changes.report import as_data, as_lines
from ..changes.serverless import TRANSFORM
from ..engine.transforms import apply_macros, transform_names
from ..engine.values import Json
from ..files.errors import InputError
from ..files.parameters import Given
from ..files.writing import to_yaml
from .checks.loops import transform_faults
from .inputs import Expanded, Inputs
from .options import assignments, input_options
from .reporting import DESTRUCTIVE, colour, format_option, report
from .sides import faults_in, warn_of_blind_spots, with_file, with_stack


@click.command()
@click.argument("template")
@click.option("--from", "old_template", metavar="OLD", help="Compare with this template.")
@click.option(
    "--from-parameter",
    "old_parameters",
    metavar="KEY=VALUE",
    multiple=True,
    callback=assignments,
    help="A parameter's value for the old template alone.",
)
@click.option("--stack", metavar="NAME", help="Compare with this deployed stack. Nothing is changed.")
@format_option("text", "json", default="text", help="Default: text.")
@input_options
def plan(
    template: str,
    old_template: str | None,
    old_parameters: tuple[Given, ...],
    stack: str | None,
    output_format: str,
    inputs: Inputs,
) -> None:
    """Show what deploying TEMPLATE would add, change, replace and remove.

    Exits with 3 if a resource is, or may be, replaced or removed.

    \b
    Examples:
      count-macro plan new.yaml --from old.yaml
      count-macro plan web.yaml --from web.yaml --from-parameter Size=5 -p Size=2
      count-macro plan web.yaml --stack web -p Size=2
    """
    if bool(old_template) == bool(stack):
        raise click.UsageError("Give either --from OLD or --stack NAME.")
    if stack and old_parameters:
        raise click.UsageError("--from-parameter goes with --from: a stack has its own values.")
    if old_template == "-" and "-" in (template, *inputs.parameters_files):
        raise click.UsageError("Only one input can come from standard input.")
    loaded = inputs.load(template)
    sides = with_stack(loaded, stack) if stack else with_file(loaded, old_template or "", old_parameters)
    _check_transform(sides.new, inputs.macro_name)
    expand = partial(apply_macros, values=sides.new.values, macro_name=inputs.macro_name)
    region = sides.lookup("AWS::Region")
    preview = Preview(sides.old, loaded.document.tree, expand, sides.lookup, sides.secrets, region, sides.deployed)
    with faults_in(loaded.document, sides.new.expansion.origins):
        new = preview.version(sides.new.expansion)
    result = preview.plan(new)
    warn_of_blind_spots(loaded.document, sides, new)
    spell = _json_entries if loaded.document.source.text.lstrip().startswith("{") else to_yaml
    data = as_data(result, preview.hints(sides.new.expansion, new, result), spell)
    if output_format == "json":
        click.echo(json.dumps(data, indent=2))
    else:
        text = "\n".join(click.style(line, fg="red") if grave else line for line, grave in as_lines(data))
        click.echo(text, color=colour())
    click.get_current_context().exit(DESTRUCTIVE if result.destructive else 0)


def _check_transform(new: Expanded, macro_name: str | None) -> None:
    """CloudFormation refuses loops that no macro expanded, but SAM drops them, and their copies would be removed."""
    faults = list(transform_faults(new, macro_name))
    if faults and TRANSFORM in transform_names(new.document.tree):
        raise InputError(*faults)
    report(*(fault._replace(severity="warning") for fault in faults))


def _json_entries(mapping: Json) -> str:
    return json.dumps(mapping)[1:-1]

"""`count-macro expand`."""

import click

from ..commands.expand import OutputError, expand_file
from ..inputs.loader import Inputs
from .options import FILE, input_options
from .output import format_option, print_findings


@click.command()
@click.argument("template", type=FILE)
@click.option(
    "-o", "--output", metavar="FILE", type=FILE, default="-", help="Write to this file, and adjust local paths."
)
@format_option("yaml", "json", default=None, help="Default: yaml, or json for -o FILE.json.")
@click.option(
    "--pin-parameters/--no-pin-parameters",
    default=True,
    help="Make CloudFormation refuse other values of the parameters that shaped the result. Default: on.",
)
@input_options
def expand(template: str, output: str, output_format: str | None, pin_parameters: bool, inputs: Inputs) -> None:
    """Print the template that CloudFormation would deploy.

    TEMPLATE is a YAML or JSON file, or - for standard input.

    \b
    Examples:
      count-macro expand template.yaml -p InstanceCount=3
      count-macro expand template.yaml -o build/template.yaml
    """
    try:
        result = expand_file(template, inputs, output=output, output_format=output_format, pinned=pin_parameters)
    except OutputError as error:
        print_findings(error.findings)
        raise click.BadParameter(error.message, param_hint="-o") from None
    if output == "-":
        click.echo(result.text.encode(), nl=False)
    print_findings(result.warnings)

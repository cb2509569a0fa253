"""`count-macro expand`."""

import os
from contextlib import suppress

import click

from ..files.relocation import relocate
from ..files.writing import to_json, to_yaml, write_atomically
from .checks.loops import transform_faults
from .inputs import Inputs
from .options import input_options
from .pinning import pin
from .reporting import format_option, report


@click.command()
@click.argument("template")
@click.option("-o", "--output", metavar="FILE", default="-", help="Write here, with local paths made right for it.")
@format_option("yaml", "json", default=None, help="Default: yaml, or json for -o FILE.json.")
@click.option("--pin-parameters", is_flag=True, help="Restrict each parameter that shaped the result to its value.")
@input_options
def expand(template: str, output: str, output_format: str | None, pin_parameters: bool, inputs: Inputs) -> None:
    """Print the template that CloudFormation would deploy.

    TEMPLATE is a YAML or JSON file, or - for standard input.

    \b
    Examples:
      count-macro expand template.yaml -p InstanceCount=3
      count-macro expand template.yaml --pin-parameters -o build/template.yaml
    """
    if not os.path.basename(output) or os.path.isdir(output):
        raise click.BadParameter("It is a folder. Give a file's name.", param_hint="-o")
    loaded = inputs.load(template)
    if output != "-":
        _refuse_overwriting(output, [template, *inputs.parameters_files, *filter(None, [loaded.config.file])])
    expanded = loaded.expand()
    report(*(fault._replace(severity="warning") for fault in transform_faults(expanded, inputs.macro_name)))
    expansion = expanded.expansion
    result = pin(expansion.template, expansion.values_used) if pin_parameters else expansion.template
    is_json = output_format == "json" if output_format else output.lower().endswith(".json")
    write = to_json if is_json else to_yaml
    if output == "-":
        click.echo(write(result).encode(), nl=False)
        return
    if os.path.isfile(output) or not os.path.exists(output):
        result = relocate(
            result, os.path.dirname(template) if os.path.isfile(template) else "", os.path.dirname(output)
        )
    write_atomically(output, write(result))


def _refuse_overwriting(output: str, inputs: list[str]) -> None:
    for path in inputs:
        with suppress(OSError):  # A file that does not exist is not overwritten.
            read = os.fstat(0) if path == "-" else os.stat(path.removeprefix("file://"))
            if os.path.samestat(read, os.stat(os.path.realpath(output))) and os.path.isfile(os.path.realpath(output)):
                raise click.BadParameter("It is one of the input files. Write to another.", param_hint="-o")

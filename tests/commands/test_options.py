"""What holds for the options of every command."""

import click
import pytest

from count_macro.cli.main import main
from tests.support.command_line import invoke, write

TEMPLATE = (
    "Transform: CountMacro\nParameters: {Size: {Type: Number}}\nResources: {Q: {Type: A::B::C, Count: !Ref Size}}"
)
SINGLE = [
    (name, option.opts)
    for name in main.list_commands(None)
    for option in main.get_command(None, name).params
    if isinstance(option, click.Option) and not option.multiple and not option.is_flag
]


@pytest.mark.parametrize(("command", "spellings"), SINGLE)
def test_an_option_that_takes_one_value_refuses_two(command, spellings):
    result = invoke(command, spellings[0], "a", f"{spellings[-1]}=b")
    assert result.exit_code == 2 and f"{spellings[-1]} takes one value" in result.stderr


def test_a_repeat_of_the_same_value_is_harmless(tmp_path):
    options = ["--format", "json", "-p", "Size=1"]
    assert invoke("expand", write(tmp_path, "t.yaml", TEMPLATE), *options, *options).exit_code == 0


def test_a_parameter_with_two_values_is_refused_and_neither_is_shown():
    result = invoke("expand", "t.yaml", "-p", "Token=hunter2", "-p", "Token=hunter3")
    assert result.exit_code == 2 and "Token is given two values" in result.stderr and "hunter" not in result.stderr


def test_a_fault_in_an_option_names_the_option_and_no_file(tmp_path):
    result = invoke("expand", write(tmp_path, "t.yaml", TEMPLATE), "-p", "Sise=1")
    assert result.stderr.startswith("count-macro: error: ") and "no parameter Sise (from -p)." in result.stderr

"""No message shows a NoEcho value."""

import json

import pytest

SECRET = "Hunter2-xyz"
TEMPLATE = f"""\
Transform: CountMacro
Parameters:
  Password: {{Type: String, Default: {SECRET}, NoEcho: true, MaxLength: 20}}
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Count: 2
    Properties:
      DelaySeconds: !Ref Password
"""
ONE_LINE = {
    "Parameters": {"Password": {"Type": "String", "NoEcho": "true", "Default": SECRET}},
    "Resources": {"Q": {"Count": {"Ref": "Password"}}},
}


@pytest.mark.parametrize(
    ("text", "arguments", "code", "expected"),
    [
        (TEMPLATE, ("-p", f"Password={SECRET * 2}"), 1, "Default: ****, NoEcho"),
        (TEMPLATE, ("-p", f"Pasword={SECRET}"), 1, "Did you mean Password?"),
        (TEMPLATE, ("-p", SECRET), 2, "Write it as Key=Value"),
        (TEMPLATE, ("-p", "A=1", f"Password={SECRET}"), 2, "-p before each"),
        (TEMPLATE, ("--parameters-file", "broken.json"), 1, "broken.json:1:"),
        (TEMPLATE, ("--config-file", "broken.toml"), 1, "not valid TOML"),
        (TEMPLATE.replace("MaxLength: 20", f"Default: {SECRET}2"), (), 1, "again on line 3"),
        (TEMPLATE.replace("MaxLength: 20", "]"), (), 1, "not valid YAML"),
        (TEMPLATE.replace(SECRET, f"*{SECRET}"), (), 1, "This alias has no anchor"),
        (TEMPLATE.replace(SECRET, f"!{SECRET} x").replace("Count: 2", "Count: x"), (), 1, "does not know this tag"),
        (TEMPLATE + "  bad: [}\n", (), 1, "t.yaml:10:9"),
        (json.dumps(ONE_LINE), (), 1, '"Default": ****}'),
    ],
    ids=range(12),
)
def test_errors(cli, text, arguments, code, expected):
    cli.write(text)
    cli.write(f'[{{"ParameterKey": "Password" "ParameterValue": "{SECRET}"}}]', "broken.json")
    cli.write(f"parameter_overrides = Password={SECRET}", "broken.toml")
    shown = cli.fails(*arguments, code=code)
    assert expected in shown
    assert "Hunter2" not in shown


def test_cfn_lint_findings(cli):
    cli.write(TEMPLATE.replace("MaxLength: 20", "MaxLength: 2, Typo: 1") + f"      MaximumMessageSize: {SECRET}\n")
    done = cli.run("check", "t.yaml", code=1)
    assert "'****' is not of type 'integer'" in done.stderr
    assert "does not allow its NoEcho value" in done.stderr
    assert "Hunter2" not in done.stdout + done.stderr


def test_a_given_value_is_not_written_to_the_result(cli):
    cli.write(TEMPLATE)
    assert "given-value" not in cli.run("expand", "t.yaml", "--pin-parameters", "-p", "Password=given-value").stdout

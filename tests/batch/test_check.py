"""`count-macro check FOLDER`."""

import pytest

from tests.support.command_line import Cli

QUEUES = """\
Transform: CountMacro
Parameters: {Names: {Type: CommaDelimitedList}}
Resources:
  Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Names, Properties: {MessageRetentionPeriod: 60%s}}
"""


def stages(**names):
    return "".join(f'[{env}.deploy.parameters]\nparameter_overrides = "Names={text}"\n' for env, text in names.items())


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


def test_a_finding_of_all_stages_is_shown_once_and_another_names_its_stage(cli):
    cli.write(QUEUES % ", Colour: red", "a/t.yaml")
    cli.write(stages(dev="x", prod="y,z"), "a/samconfig.toml")
    cli.write(QUEUES % "", "b/t.yaml")
    cli.write(stages(dev="x", prod="y,y"), "b/samconfig.toml")
    cli.write(QUEUES % "", "c/t.yaml")
    cli.write("Resources:\n  A: {Type: AWS::SNS::Topic\n", "d/t.yaml")
    shared, own, lacking, broken = cli.check(".", code=1)
    assert (shared["file"], shared["rule"], shared["cause"].startswith("In ")) == ("a/t.yaml", "E3002", False)
    assert (own["file"], own["cause"][:9]) == ("b/t.yaml", "In prod: ")
    assert lacking["file"] == "c/t.yaml" and "Names" in lacking["cause"]
    assert broken["file"] == "d/t.yaml"


def test_a_value_for_one_template_is_no_mistake_in_another(cli):
    cli.write(QUEUES % "", "queues.yaml")
    cli.write("Resources:\n  A: {Type: AWS::SNS::Topic}\n", "topic.yaml")
    cli.write(stages(dev="x", prod="y"), "samconfig.toml")
    assert cli.run("check", ".").stdout == "Checked 2 files in dev, prod: 0 errors, 0 warnings.\n"
    assert "no parameter Nmaes" in cli.run("check", ".", "--config-env", "dev", "-p", "Nmaes=a", code=1).stderr


def test_a_folder_without_templates_is_an_error_in_a_valid_report(cli):
    (finding,) = cli.check(".", code=1)
    assert finding["cause"] == "There is no template in this folder."

"""The installed `plan` command: its text, exit codes and errors."""

import pytest

from tests.support.command_line import run, write

OLD = """
Transform: CountMacro
Parameters:
  Size: {Type: Number, Default: 3}
Resources:
  Db:
    Type: AWS::DynamoDB::Table
  Web:
    Type: AWS::EC2::Instance
    Count: !Ref Size
    Properties: {ImageId: ami-1}
  Jobs:
    Type: AWS::SQS::Queue
    Properties: {DelaySeconds: 1}
"""


def test_the_report(tmp_path):
    new = OLD.replace("Table", "Table\n    Count: 2").replace("ami-1", "ami-2").replace("Seconds: 1", "Seconds: 2")
    write(tmp_path, "old.yaml", OLD)
    options = "--from", "old.yaml", "-p", "Size=1", "--from-parameter", "Size=2", "--verbose"
    result = run("plan", "-", *options, input=new, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (3, "")
    assert (
        result.stdout
        == """\
Loop Db:
  + Db1 (AWS::DynamoDB::Table, holds data): added
  + Db2 (AWS::DynamoDB::Table, holds data): added
Loop Web:
  ! Web1 (AWS::EC2::Instance, holds data): replaced
      ImageId: "ami-1" -> "ami-2" (forces replacement)
      its data is deleted
  - Web2 (AWS::EC2::Instance, holds data): removed
      its data is deleted
Outside loops:
  ~ Jobs (AWS::SQS::Queue, holds data): changed
      DelaySeconds: "1" -> "2"
  - Db (AWS::DynamoDB::Table, holds data): removed
      its data is deleted

Db looks like Db1.
To keep it, replace Count in Db with:
    ForEach:
      Count: 2
      Keep: Db
With that: Db unchanged.

If a loss is meant, approve it in count-macro.toml:
    [[approved]]
    resource = "Web1"
    reason = ""  # Say why this loss is meant.
    [[approved]]
    resource = "Db"
    reason = ""  # Say why this loss is meant.
    [[approved]]
    resource = "Web2"
    reason = ""  # Say why this loss is meant.

Plan: 2 added, 1 changed, 1 replaced, 2 removed, 0 unchanged.
"""
    )


def test_growing_is_safe(tmp_path):
    path = write(tmp_path, "web.yaml", OLD)
    result = run("plan", path, "--from", path, "--from-parameter", "Size=1")
    assert result.returncode == 0
    assert result.stdout.endswith("\nPlan: 2 added, 0 changed, 0 replaced, 0 removed, 3 unchanged.\n")


@pytest.mark.parametrize(("own_config", "code"), [(False, 0), (True, 3)])
def test_the_old_template_uses_the_new_ones_samconfig_unless_it_has_its_own(tmp_path, own_config, code):
    config = 'version = 0.1\n[default.deploy.parameters]\nparameter_overrides = "Size={}"\n'.format
    (before := tmp_path / "before").mkdir()
    write(tmp_path, "samconfig.toml", config(1))
    if own_config:
        write(before, "samconfig.toml", config(2))
    assert run("plan", write(tmp_path, "web.yaml", OLD), "--from", write(before, "web.yaml", OLD)).returncode == code


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_a_no_echo_value_is_compared_and_never_shown(tmp_path, output_format):
    old = """
Parameters: {User: {Type: String, NoEcho: true, Default: hunter1}}
Resources: {Db: {Type: AWS::RDS::DBInstance, Properties: {MasterUsername: !Sub "x${User}"}}}
"""
    paths = write(tmp_path, "new.yaml", old.replace("NoEcho: true, ", "")), "--from", write(tmp_path, "old.yaml", old)
    result = run("plan", *paths, "--from-parameter", "User=hunter2", "--format", output_format)
    assert result.returncode == 3
    assert "MasterUsername" in result.stdout
    assert "hunter" not in result.stdout + result.stderr


BOMB = "x"
for _ in range(28):
    BOMB = f'!Sub ["${{A}}${{A}}", {{A: {BOMB}}}]'
CHAIN = ", ".join(f"C{n}: !Not [!Condition C{n + 1}]" for n in range(2000))


@pytest.mark.parametrize(
    ("old", "options", "code", "message"),
    [
        (OLD, ["--stack", "web"], 2, "either --from OLD or --stack NAME"),
        (OLD, ["--from-parameter", "Size"], 2, "Write it as Key=Value"),
        (OLD, ["--from-parameter", "Sise=2"], 1, "has no parameter Sise"),
        (OLD, ["--from-parameter", "Size=-1"], 1, "old.yaml:10:"),
        ("Description: nothing", [], 1, "has no resources"),
        ("Resources: {A: 1}", [], 1, "Resources.A has no Type"),
        ("Resources: {Fn::ForEach::A: [X, !Ref Y, {}]}", [], 1, "The list of Fn::ForEach::A is not known"),
        ("Resources: {Fn::ForEach::A: [X]}", [], 1, "wrong arguments"),
        pytest.param(
            f"Resources: {{A: {{Type: B, Metadata: {BOMB}}}}}",
            [],
            1,
            "too much for the limit of 1,000,000 bytes",
            id="doubling text",
        ),
        pytest.param(
            f"Conditions: {{{CHAIN}}}\nResources: {{A: {{Type: B, Condition: C0}}}}",
            [],
            1,
            "conditions depend on each other too deeply",
            id="chain",
        ),
    ],
)
def test_errors(tmp_path, old, options, code, message):
    result = run("plan", write(tmp_path, "new.yaml", OLD), "--from", write(tmp_path, "old.yaml", old), *options)
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr


@pytest.mark.parametrize("command", ["plan", "doctor"])
def test_help_has_an_example(command):
    assert f"  count-macro {command} " in run(command, "--help").stdout.partition("Example")[2]

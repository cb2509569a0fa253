"""Losses that count-macro.toml approves."""

import json
import textwrap

import pytest

from tests.support.command_line import invoke, write
from tests.support.repository import commit

ROOT = """\
Transform: CountMacro
Parameters: {Names: {Type: CommaDelimitedList, Default: "acme,stark,stark-labs"}}
Resources:
  Table: {Type: AWS::DynamoDB::Table, ForEach: !Ref Names}
  Queue: {Type: AWS::SQS::Queue, ForEach: {In: [x, y], As: Kind, ForEach: !Ref Names}}
  Own: {Type: AWS::CloudFormation::Stack, ForEach: !Ref Names, Properties: {TemplateURL: child.yaml}}
"""
STARK = '[[approved]]\nitem = "stark"\nreason = "The contract ended"\n'
STARKS = {"TableStark", "QueueXStark", "QueueYStark", "OwnStark", "OwnStark/Logs"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The tenant stark is removed, and that is not committed."""
    monkeypatch.chdir(tmp_path)
    commit(tmp_path, {"t.yaml": ROOT, "child.yaml": "Resources: {Logs: {Type: AWS::S3::Bucket}}"})
    write(tmp_path, "t.yaml", ROOT.replace("stark,", ""))


def run(*options):
    return invoke("plan", "t.yaml", "--from", "git:HEAD", *options)


def standings(wanted):
    return {row["name"] for row in json.loads(run("--format", "json").stdout)["resources"] if row["loss"] == wanted}


def test_an_item_covers_exactly_its_key_in_every_loop_and_child(tmp_path):
    write(tmp_path, "count-macro.toml", STARK)
    for output_format in ("text", "markdown", "json"):
        result = run("--format", output_format)
        assert (result.exit_code, "The contract ended" in result.stdout, result.stderr) == (0, True, "")
    write(tmp_path, "t.yaml", ROOT.replace(",stark,stark-labs", ""))
    assert (standings("allowed"), len(standings("fails"))) == (STARKS, 5)


def test_a_resource_is_approved_by_its_whole_name(tmp_path):
    write(tmp_path, "count-macro.toml", STARK.replace('item = "stark"', 'resource = "OwnStark/Logs"'))
    assert standings("allowed") == {"OwnStark/Logs"}


@pytest.mark.parametrize(
    ("line", "code"),
    [('env = "prod"', 3), ('env = "default"', 0), ('template = "child.yaml"', 3), ('template = "t.yaml"', 0)],
)
def test_the_template_and_the_environment_narrow_it(tmp_path, line, code):
    write(tmp_path, "count-macro.toml", STARK + line)
    assert (run().exit_code, run().stderr) == (code, "")


def test_it_is_spent_once_it_is_merged(tmp_path):
    commit(tmp_path, {"count-macro.toml": STARK, "t.yaml": ROOT})
    write(tmp_path, "t.yaml", ROOT.replace("stark,", ""))
    assert (run().exit_code, run().stderr) == (3, "")
    write(tmp_path, "count-macro.toml", STARK.replace("ended", "ended again"))
    assert run().exit_code == 3
    write(tmp_path, "count-macro.toml", STARK + STARK)
    assert run().exit_code == 0


def test_a_second_checkout_has_spent_its_own(tmp_path):
    files = {"t.yaml": ROOT, "child.yaml": (tmp_path / "child.yaml").read_text(), "count-macro.toml": ""}
    write(tmp_path, "count-macro.toml", STARK + 'template = "t.yaml"')
    for text, code in ("", 0), (STARK + 'template = "t.yaml"', 3):
        for name, content in (files | {"count-macro.toml": text}).items():
            write(tmp_path / "before", name, content)
        assert invoke("plan", "t.yaml", "--from", "before/t.yaml").exit_code == code


def test_one_that_approves_nothing_is_named(tmp_path):
    write(tmp_path, "count-macro.toml", STARK + STARK.replace("stark", "Stark"))
    result = run()
    assert (result.exit_code, "count-macro.toml:4:1: warning: The approval of Stark" in result.stderr) == (0, True)


def test_it_never_approves_an_update_that_fails(tmp_path):
    write(tmp_path, "count-macro.toml", STARK)
    write(tmp_path, "t.yaml", ROOT.replace("stark,", "").partition("\n")[2])
    assert (run().exit_code, "The update fails" in run().stdout) == (3, True)


@pytest.mark.parametrize("key", ["stark", 'a"b\\c', "東京😀"])
def test_the_entry_that_a_plan_prints_approves_its_loss_once_it_has_a_reason(tmp_path, key):
    commit(tmp_path, {"t.yaml": ROOT.replace('"acme,stark,stark-labs"', f"'acme,{key}'")})
    write(tmp_path, "t.yaml", ROOT.replace(",stark,stark-labs", ""))
    entry = textwrap.dedent(run().stdout.partition("approve it in count-macro.toml:\n")[2].partition("\n\n")[0])
    assert entry.count("[[approved]]") == 1
    write(tmp_path, "count-macro.toml", entry)
    assert run().exit_code == 1
    write(tmp_path, "count-macro.toml", entry.replace('reason = ""', 'reason = "Left"'))
    assert run().exit_code == 0

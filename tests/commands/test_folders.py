"""[folders] leads from a TemplateURL to the local template, and a stack that is not followed says how."""

import json
import re

import pytest

from tests.support.command_line import invoke, write
from tests.support.repository import commit

CHILD = "Resources: {Queue: {Type: AWS::SQS::Queue, Properties: {Dealy: 1}}}"


def nesting(url, more=""):
    return f"""
Parameters:
  Base: {{Type: String}}
  Bucket: {{Type: String, Default: assets}}
Resources:
  Data:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: {url}
      {more}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commit(tmp_path, {"src/stacks/data.yaml": CHILD})
    return tmp_path


def check(*options):
    found = json.loads(invoke("check", "t.yaml", "--format", "json", *options).stdout)["diagnostics"]
    return [each for each in found if each["rule"] != "W2001"]


@pytest.mark.parametrize(
    ("url", "prefix", "options"),
    [
        ("!Sub ${Base}/stacks/data.yaml", "${Base}/", []),
        ("!Sub ${Base}/stacks/data.yaml", "${Base}", ["-p", "Base=https://b.example"]),
        ("!Sub ${Base}/stacks/data.yaml", "https://b.example/", ["-p", "Base=https://b.example"]),
        ("!Sub [ '${Url}/${Part}/data.yaml', {Url: !ImportValue url, Part: stacks} ]", "${Url}/", []),
        ("!Join [/, [!Ref Base, stacks, data.yaml]]", "${Base}/", []),
        ("!Sub https://${Bucket}.${AWS::Region}/stacks/data.yaml", "https://assets.${AWS::Region}/", []),
        ("https://assets.s3.amazonaws.com/stacks/data.yaml?versionId=3", "https://assets.s3.amazonaws.com/", []),
    ],
)
def test_an_entry_matches_as_written_or_as_computed(project, url, prefix, options):
    write(project, "t.yaml", nesting(url))
    write(project, "count-macro.toml", f'[folders]\n"https://" = "."\n"{prefix}" = "src"')
    assert [(each["file"], each["rule"]) for each in check(*options)] == [("src/stacks/data.yaml", "E3002")]


def test_one_entry_serves_a_prefix_that_is_handed_down_under_another_name(project):
    write(project, "t.yaml", nesting("!Sub ${Base}/middle.yaml", "Parameters: {Prefix: !Sub '${Base}/stacks'}"))
    write(project, "src/middle.yaml", nesting("!Sub ${Prefix}/data.yaml").replace("Base:", "Prefix:"))
    write(project, "count-macro.toml", '[folders]\n"${Base}/" = "src"')
    plan = invoke("plan", "t.yaml", "--from", "t.yaml", "--format", "json")
    assert plan.exit_code == 0 and "src/stacks/data.yaml" in [each["file"] for each in check()]


@pytest.mark.parametrize(
    ("url", "entry"),
    [
        ("!Sub ${Base}/stacks/data.yaml", '"${Base}/" = "src"'),
        ("https://assets.s3.amazonaws.com/v1/data.yaml", '"https://assets.s3.amazonaws.com/v1/" = "src/stacks"'),
    ],
)
def test_a_stack_that_is_not_followed_names_the_entry_that_finds_it(project, url, entry):
    write(project, "t.yaml", nesting(url))
    [warning] = check()
    assert warning["severity"] == "warning" and "Data is not checked" in warning["cause"]
    assert re.search("add (.*) under", warning["fix"])[1] == entry
    write(project, "count-macro.toml", f"[folders]\n{entry}")
    assert [each["file"] for each in check()] == ["src/stacks/data.yaml"]

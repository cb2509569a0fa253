"""A plan for people: Markdown for a pull request, colour on a terminal, and a template's text staying text in both."""

import json
import os
import pty
import re
import subprocess

import pytest

from tests.support.command_line import COMMAND, invoke, write
from tests.support.markdown import HOSTILE, Page, obeyed_by_a_log

GITHUB_LIMIT = 65_536
TEMPLATE = """
Transform: CountMacro
Parameters: {N: {Type: Number, Default: 2}, Size: {Type: String, Default: t3.small}}
Resources:
  Topic: {Type: AWS::SNS::Topic, Count: !Ref 4 - N}
  Web: {Type: AWS::EC2::Instance, Properties: {InstanceType: !Ref Size}}
  Queue: {Type: AWS::SQS::Queue, Count: !Ref N}
"""
EDITED = TEMPLATE.replace("Default: 2", "Default: 1").replace("t3.small", "t4g.large")


@pytest.fixture
def planned(tmp_path):
    def planned(old, new, *options, output_format="markdown"):
        old, new = (each if isinstance(each, str) else json.dumps(each) for each in (old, new))
        paths = write(tmp_path, "new.yaml", new), "--from", write(tmp_path, "old.yaml", old)
        return invoke("plan", *paths, "--format", output_format, *options)

    return planned


def test_the_verdict_comes_first_and_then_the_losses(planned):
    result = planned(TEMPLATE, EDITED)
    assert result.exit_code == 3
    assert (
        re.sub(r"(?s)<details><summary>If a loss is meant.*?</details>\n\n", "", result.stdout)
        == """\
### Stop: 1 resource would be replaced or removed, and 1 more may be

Plan: 1 added, 0 changed, 1 may be replaced, 0 replaced, 1 removed, 3 unchanged.

| Action | Resource | Type | Details |
|---|---|---|---|
| **removed** | `Queue2` | `AWS::SQS::Queue`, holds data | its data is deleted |
| **may be replaced** | `Web` | `AWS::EC2::Instance`, holds data | `InstanceType`: `"t3.small"` -> `"t4g.large"` \
(one image cannot suit both an Arm processor and another kind)<br>its data would be deleted |

<details open><summary>Added or changed: 1</summary>

| Action | Resource | Type | Details |
|---|---|---|---|
| added | `Topic3` | `AWS::SNS::Topic` |  |

</details>
"""
    )


@pytest.mark.parametrize(
    ("new", "options", "verdict"),
    [
        (TEMPLATE, [], "No changes"),
        (TEMPLATE.replace("4 - N", "5 - N"), [], "Nothing is replaced or removed"),
        (EDITED, ["--allow", "Queue2"], "Stop: 1 resource may be replaced or removed"),
        (EDITED, ["--allow", "*"], "Passes, although 1 resource would be replaced or removed, and 1 more may be"),
    ],
)
def test_the_verdict_agrees_with_the_exit_code(planned, new, options, verdict):
    result = planned(TEMPLATE, new, *options)
    assert (result.stdout.splitlines()[0], result.exit_code) == (f"### {verdict}", 3 * verdict.startswith("Stop"))


def test_a_loss_that_fails_stands_above_one_that_is_allowed(planned):
    rows = Page(planned(TEMPLATE, EDITED, "--allow", "Queue2").stdout).rows
    assert [row[:2] for row in rows[1:3]] == [["may be replaced", "Web"], ["removed (allowed)", "Queue2"]]


def test_the_page_has_the_warnings_and_the_edit_to_paste(planned):
    new = TEMPLATE.replace("Instance,", "Instance, Count: 2,")
    page = Page(planned(TEMPLATE, new, "--allow", "Typo").stdout)
    assert "ForEach:\n  Count: 2\n  Keep: Web\n" in page.code
    assert "Typo matches nothing" in page.words


def queues(prefix, count, length, properties=None):
    body = {"Type": "AWS::SQS::Queue", "Properties": properties or {}}
    return {"Resources": {f"{prefix}{n:03}".ljust(length, "x"): body for n in range(count)}}


def tagged(value):
    return {"QueueName": value, "Tags": [{"Key": "k", "Value": f"{n}{value}"} for n in range(6)]}


@pytest.mark.parametrize("length", [10, 100, 255])
def test_500_losses_fit_in_a_comment_and_each_is_named_or_counted(planned, length):
    old, new = (queues("Q", 500, length, tagged(char * 50)) for char in "東京")
    report = planned(old, new).stdout
    assert len(report.encode()) < GITHUB_LIMIT
    named = set(Page(report).code) & old["Resources"].keys()
    left_out = re.search(r"Left out for lack of room: (\d+) replaced", report)
    assert len(named) + (int(left_out[1]) if left_out else 0) == 500
    assert bool(left_out) == (length == 255)
    assert report.startswith("### Stop: the update fails; 500 resources would be")  # They share one name.
    assert 1 <= report.partition("<details")[0].count("**replaced**") <= 25


def test_one_loss_among_thousands_of_rows_in_nested_stacks_is_on_top(planned, tmp_path):
    def root(child):
        stack = {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": child}}
        return {"Resources": {f"Shard{n}": stack for n in range(4)}}

    for name, delay in (("a.json", 1), ("b.json", 2)):
        write(tmp_path, name, json.dumps(queues("Q", 450, 200, {"DelaySeconds": delay})))
    old = root("a.json")
    old["Resources"]["Last"] = {"Type": "AWS::SNS::Topic"}
    report = planned(old, root("b.json")).stdout
    assert len(report.encode()) < GITHUB_LIMIT
    assert Page(report).rows[1][:2] == ["removed", "Last"]
    assert "Left out for lack of room" in report


def test_hundreds_of_hints_and_outputs_fit_too(planned):
    old, new = queues("A", 150, 255), queues("B", 150, 255)
    new["Outputs"] = {name: {"Value": "a"} for name in new["Resources"]}
    report = planned(old, new, *(f"--allow={name}" for name in new["Resources"])).stdout
    assert len(report.encode()) < GITHUB_LIMIT
    assert set(Page(report).code) >= old["Resources"].keys()


def everywhere(text):
    """Two templates whose plan quotes the text as a name, type, key, path and value, and in a reason and a warning."""
    key = "".join(text.splitlines())  # A loop refuses a line break in a key.
    old = {
        "Transform": "CountMacro",
        "Parameters": {text: {"Type": "String"}},
        "Resources": {
            text.replace("/", ""): {"Type": text},  # A slash would read as a nested stack, and is refused.
            "Retyped": {"Type": text},
            "Feed": {"Type": "AWS::SNS::Topic", "Properties": {"DisplayName": "a", "TopicName": {"Ref": text}}},
            "Queue": {"Type": "AWS::SQS::Queue", "ForEach": [f"old{key}"]},
        },
    }
    resources = {
        "Retyped": {"Type": "AWS::SNS::Topic"},
        "Feed": {"Type": "AWS::SNS::Topic", "Properties": {"DisplayName": text, "TopicName": {"Ref": text}, text: "a"}},
        "Queue": {"Type": "AWS::SQS::Queue", "ForEach": [f"new{key}"]},
    }
    return old, old | {"Resources": resources, "Outputs": {text: {"Value": "a"}}}


@pytest.mark.parametrize("text", [*HOSTILE, "::error::a"])
def test_a_templates_text_stays_text_in_every_format(planned, text):
    ordinary = Page(planned(*everywhere("A_1")).stdout)
    results = {each: planned(*everywhere(text), output_format=each) for each in ("text", "json", "markdown")}
    for result in results.values():
        assert result.exit_code == 3
        assert (result.stdout + result.stderr).replace("\n", "").isprintable()
        assert not obeyed_by_a_log(result.stdout + result.stderr)
    assert text in [resource["type"] for resource in json.loads(results["json"].stdout)["resources"]]
    page = Page(results["markdown"].stdout)
    assert [tag for tag in page.tags if tag != "code"] == [tag for tag in ordinary.tags if tag != "code"]
    assert text not in page.words
    assert all(len(row) == 4 and row[2] for row in page.rows)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "utf-16"])
@pytest.mark.parametrize("output_format", ["text", "markdown", "json"])
def test_a_stdout_that_is_not_utf_8_is_no_crash(cli, encoding, output_format):
    old, new = (cli.write(each, name) for each, name in zip(everywhere("東京"), ("old.json", "new.json"), strict=True))
    arguments = "plan", new, "--from", old, "--format", output_format
    report = cli.run(*arguments, code=3, env={"PYTHONIOENCODING": encoding}, errors="replace").stdout
    assert "東京" in report if output_format == "markdown" else "Retyped" in report.replace("\0", "")


def on_a_terminal(folder, *options, **variables):
    paths = write(folder, "new.yaml", EDITED), "--from", write(folder, "old.yaml", TEMPLATE)
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | variables
    reader, writer = pty.openpty()
    try:
        subprocess.run([COMMAND, "plan", *paths, *options], stdout=writer, env=environment, timeout=120)
        return os.read(reader, 4096).decode()
    finally:
        os.close(reader)
        os.close(writer)


def test_a_terminal_shows_losses_red_and_additions_green(tmp_path):
    report = on_a_terminal(tmp_path, "--allow", "Web")
    assert all(row in report for row in ("\x1b[31m  - Queue2", "\x1b[32m  + Topic3", "\x1b[33m  ? Web"))


def test_no_color_and_markdown_have_no_colour_on_a_terminal(tmp_path):
    for report in (on_a_terminal(tmp_path, NO_COLOR="1"), on_a_terminal(tmp_path, "--format", "markdown")):
        assert "Queue2" in report
        assert "\x1b" not in report


FUNCTIONS = """
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Resources:
  Topic: {Type: AWS::SNS::Topic}
  Fn:
    Type: AWS::Serverless::Function
    Count: 3
    Properties:
      Runtime: python3.13
      Handler: app.handler
      CodeUri: src/
      Events: {News: {Type: SNS, Properties: {Topic: !Ref Topic, SqsSubscription: true}}}
"""


def test_what_sam_made_is_listed_under_its_source(planned):
    fewer = FUNCTIONS.replace("Count: 3", "Count: 1")
    names = [row[1] for row in Page(planned(FUNCTIONS, fewer, "--verbose").stdout).rows[1:]]
    assert [name[:3] for name in names] == ["Fn2"] * 6 + ["Fn3"] * 6
    assert (names[0], names[6]) == ("Fn2", "Fn3")
    report = planned(FUNCTIONS, fewer, "--verbose", output_format="text").stdout
    assert "  - Fn2 (AWS::Lambda::Function): removed\n    - Fn2Role (AWS::IAM::Role, from Fn2): removed\n" in report


def test_a_move_between_stacks_shows_both_ends_in_every_format(planned, tmp_path):
    write(tmp_path, "child.yaml", "Resources: {Jobs: {Type: AWS::SQS::Queue}}")
    old = "Resources: {Jobs: {Type: AWS::SQS::Queue}}"
    new = "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}}"
    assert "it moves to Child/Jobs" in Page(planned(old, new).stdout).rows[1][3]
    report = planned(old, new, "-v", output_format="text").stdout
    assert (
        "Outside loops in Child:\n  + Child/Jobs (AWS::SQS::Queue, holds data): added\n      it moves from Jobs"
        in report
    )
    rows = json.loads(planned(old, new, output_format="json").stdout)["resources"]
    ends = {row["name"]: (row["stack"], row["moved_from"], row["moved_to"]) for row in rows if row["name"] != "Child"}
    assert ends == {"Jobs": (None, None, "Child/Jobs"), "Child/Jobs": ("Child", "Jobs", None)}


def test_an_update_that_would_fail_is_not_said_to_delete_data(planned):
    volume = "Resources: {Disk: {Type: AWS::EC2::Volume, Properties: {Size: %d}}}"
    report = planned(volume % 20, volume % 10, output_format="text").stdout
    assert ("is refused" in report, "deleted" in report) == (True, False)

"""`count-macro fold`, as a user runs it."""

import codecs
import json
import os
import pickle
import pty
import re
import stat
import subprocess
from pathlib import Path

import pytest

from count_macro.commands.fold.report import summary
from count_macro.commands.fold.run import Options
from tests.support.command_line import invoke
from tests.support.folding import QUEUES, folded, section

FOLDED = folded(QUEUES)
SUBNETS = section(
    "",
    "Subnet@:\n  Type: AWS::EC2::Subnet\n  Properties:\n    VpcId: vpc-1\n    CidrBlock: 10.0.@#.0/24\n",
    "ABC",
)


@pytest.fixture
def template(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.yaml").write_text(QUEUES)
    return tmp_path / "t.yaml"


def test_it_prints_a_diff_and_the_loops_and_changes_nothing(cli, template):
    done = cli.run("fold", "t.yaml")
    assert done.stdout.startswith("--- a/t.yaml\n+++ b/t.yaml\n")
    assert done.stderr.splitlines() == [
        "Resources.Queue: MailQueue, ScanQueue, BillQueue; saves 11 lines",
        "1 loop, 19 lines to 9. Proved to expand to the original for every parameter value. "
        "Nothing is written without --write or -o.",
        "Deploying it now needs CountMacro in the account and region, and may need CAPABILITY_AUTO_EXPAND.",
    ]
    assert template.read_text() == QUEUES


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(str.encode, id="plain"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.rstrip().encode(), id="no final line break"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte order mark"),
    ],
)
def test_the_diff_applies_and_gives_what_write_does(template, save):
    template.write_bytes(save(QUEUES))
    diff = invoke("fold", "t.yaml").stdout_bytes
    subprocess.run(["git", "apply"], input=diff, check=True, capture_output=True)
    assert template.read_bytes() == save(FOLDED)
    template.write_bytes(save(QUEUES))
    invoke("fold", "t.yaml", "--write")
    assert template.read_bytes() == save(FOLDED)


@pytest.mark.parametrize(("mark", "codec"), [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")])
def test_utf_16_stays_as_it_was(template, mark, codec):
    template.write_bytes(mark + QUEUES.encode(codec))
    invoke("fold", "t.yaml", "--write")
    assert template.read_bytes() == mark + FOLDED.encode(codec)


def test_the_diff_marks_the_end_of_a_name_with_a_space(template):
    spaced = template.rename("my stack.yaml")
    diff = invoke("fold", "my stack.yaml").stdout_bytes
    assert diff.startswith(b"--- a/my stack.yaml\t\n")
    subprocess.run(["git", "apply"], input=diff, check=True, capture_output=True)
    assert spaced.read_text() == FOLDED


def test_write_follows_a_link_and_keeps_the_permissions(template):
    template.chmod(0o640)
    os.symlink("t.yaml", "link.yaml")
    assert invoke("fold", "link.yaml", "--write").stdout == ""
    assert (template.read_text(), stat.S_IMODE(template.stat().st_mode)) == (FOLDED, 0o640)
    assert os.path.islink("link.yaml")
    assert sorted(os.listdir()) == ["link.yaml", "t.yaml"]


@pytest.mark.parametrize("mode", [0o444, 0o464])
@pytest.mark.parametrize("arguments", [["t.yaml", "--write"], ["link.yaml", "--write"], ["t.yaml", "-o", "t.yaml"]])
def test_a_read_only_file_is_not_written(template, mode, arguments):
    template.chmod(mode)
    os.symlink("t.yaml", "link.yaml")
    result = invoke("fold", *arguments)
    assert (result.exit_code, template.read_text()) == (1, QUEUES)
    assert "read-only" in result.stderr


def test_with_nothing_to_fold_write_does_not_touch_the_file_and_o_copies_it(template):
    template.write_text(FOLDED)
    before = template.stat().st_ino
    result = invoke("fold", "t.yaml", "--write")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "Nothing to fold.\n")
    assert template.stat().st_ino == before
    invoke("fold", "t.yaml", "-o", "copy.yaml")
    assert template.with_name("copy.yaml").read_text() == FOLDED


def test_o_writes_elsewhere_and_says_that_local_paths_stay(template):
    template.write_text(QUEUES + "  Stack: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}\n")
    assert "child.yaml" in invoke("fold", "t.yaml", "-o", "build/t.yaml").stderr
    assert "child.yaml" not in invoke("fold", "t.yaml", "-o", "u.yaml").stderr
    assert (template.parent / "build/t.yaml").read_text().startswith(FOLDED)
    assert template.read_text().startswith(QUEUES)


def test_the_manual_shows_what_fold_writes():
    page = (Path(__file__).parents[3] / "docs" / "fold.md").read_text("utf-8")
    before, after = re.findall(r"^```yaml\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[:2]
    assert folded(before) == after


TOPICS = """\
  Topic:
    Type: AWS::SNS::Topic
    ForEach: {In: !Transform {Name: AWS::Include, Parameters: {Location: ?}}}
"""


def test_a_loop_over_a_data_file_stays_and_the_rest_is_folded(template):
    topics = TOPICS.replace("?", "topics.yaml")
    template.with_name("topics.yaml").write_text("news: {}\n")
    template.write_text("Transform: CountMacro\n" + QUEUES + topics)
    assert invoke("fold", "t.yaml", "--write").exit_code == 0
    assert template.read_text() == FOLDED + topics


def test_without_the_data_file_nothing_can_be_proved(template):
    template.write_text("Transform: CountMacro\n" + QUEUES + TOPICS.replace("?", "'s3://data/topics.yaml'"))
    result = invoke("fold", "t.yaml")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Nothing was folded. t.yaml: This included file is not read" in result.stderr


def test_a_summary_can_be_sent_between_processes_and_nothing_is_written(template):
    assert pickle.loads(pickle.dumps(summary("t.yaml", Options()))) == ("t.yaml", 1, 19, 9, None)
    assert template.read_text() == QUEUES


def test_it_works_in_a_pipe(cli):
    assert cli.run("fold", "-", "-o", "-", input=QUEUES).stdout == FOLDED


def test_json_lists_the_loops_with_a_warning_for_positions(template):
    template.write_text(QUEUES + SUBNETS)
    data = json.loads(invoke("fold", "t.yaml", "--format", "json").stdout)
    assert data["loops"][0] == {
        "name": "Queue",
        "path": ["Resources", "Queue"],
        "copies": ["MailQueue", "ScanQueue", "BillQueue"],
        "like": None,
        "lines_saved": 11,
        "warnings": [],
    }
    assert "moves the later ones" in data["loops"][1]["warnings"][0]
    assert data["lines_before"] - data["lines_after"] == sum(loop["lines_saved"] for loop in data["loops"]) - 1
    assert data["written"] is None


@pytest.mark.parametrize("name", ["Subnet", "Resources.Subnet"])
def test_skip_leaves_a_loop_out(template, name):
    template.write_text(QUEUES + SUBNETS)
    invoke("fold", "t.yaml", "--skip", name, "--write")
    assert template.read_text() == FOLDED + SUBNETS


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["t.yaml", "--write", "--skip", "Queu"], 2, "no loop named Queu to skip. Did you mean Queue?"),
        (["t.yaml", "--write", "-o", "u.yaml"], 2, "give only -o"),
        (["-", "--write"], 2, "must be a file"),
        (["t.yaml", "-o", "."], 2, "It is a folder"),
        (["t.yaml", "-o", "-", "--format", "json"], 2, "both need standard output"),
        (["missing.yaml", "--write"], 1, "cannot be read"),
        (["t.yaml", "-o", "t.yaml/u.yaml"], 1, "cannot be written"),
    ],
)
def test_a_slip_is_refused_and_nothing_is_written(template, arguments, code, message):
    result = invoke("fold", *arguments)
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr
    assert (os.listdir(), template.read_text()) == (["t.yaml"], QUEUES)


def test_the_diff_shows_less_context_rather_than_a_secret(template):
    template.write_text(
        "Description: d\nParameters:\n  Key: {Type: String, NoEcho: true, Default: hunter22}\n" + QUEUES
    )
    result = invoke("fold", "t.yaml")
    assert "+    ForEach" in result.stdout
    assert "hunter22" not in result.stdout + result.stderr


def test_a_terminal_gets_the_diff_without_characters_that_act_on_it(cli, template):
    template.write_text(QUEUES.replace("60", "60 # \u202eevil"), "utf-8")
    ours, theirs = pty.openpty()
    subprocess.run([cli.command, "fold", "t.yaml"], stdout=theirs, stderr=subprocess.DEVNULL, check=True)
    os.close(theirs)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    assert "\\u202eevil" in shown
    assert "\u202e" not in shown

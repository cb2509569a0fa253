"""The commands of examples/project/workflow.yml, run on a pull request's merge commit."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.command_line import COMMAND, run
from tests.support.repository import commit, git

EXAMPLE = Path(__file__).parents[2] / "examples" / "project"
WORKFLOW = yaml.safe_load((EXAMPLE / "workflow.yml").read_text("utf-8"))
STEPS = {step["name"]: step["run"] for step in WORKFLOW["jobs"]["review"]["steps"] if "name" in step}
TENANTS = (EXAMPLE / "tenants.yaml").read_text("utf-8")
WITHOUT_OAK = TENANTS.replace("oak: {}\n", "")
APPROVAL = '[[approved]]\nitem = "oak"\nreason = "The contract ended"\n'


class PullRequest:
    """A checkout of the example, merged with a change as GitHub does it."""

    def __init__(self, folder):
        self.folder, self.checkout = folder, shutil.copytree(EXAMPLE, folder / "checkout")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.env |= {"HOME": str(folder), "RUNNER_TEMP": str(folder), "GITHUB_STEP_SUMMARY": str(folder / "summary")}
        self.env["PATH"] = os.pathsep.join([str(COMMAND.parent), self.env["PATH"]])
        commit(self.checkout, {})

    def merge(self, files):
        base = git(self.checkout, "rev-parse", "HEAD").strip()
        git(self.checkout, "switch", "-C", "change")
        commit(self.checkout, files)
        git(self.checkout, "switch", "--detach", base)
        git(self.checkout, "merge", "--no-ff", "change", "-m", "Merge")

    def step(self, name):
        command = ["bash", "-ec", STEPS[name]]
        return subprocess.run(command, cwd=self.checkout, env=self.env, capture_output=True, text=True)

    def plan(self, code):
        """The comment, which like the plan for a terminal must be short."""
        done = self.step("Plan")
        assert done.returncode == code, done.stderr
        assert self.step("Summary").returncode == 0
        comment = (self.folder / "summary").read_text("utf-8")
        text = run("plan", ".", "--from", "git:HEAD^1", cwd=self.checkout, env=self.env).stdout
        assert len(comment.splitlines()) <= 25, comment
        assert len(text.splitlines()) <= 25, text
        return comment


@pytest.fixture
def pull_request(tmp_path):
    return PullRequest(tmp_path)


def test_the_workflow_has_no_shell_logic_and_few_permissions():
    assert [name for name, command in STEPS.items() if re.search(r"[\n;&|`]|\$\(|(^| )(if|for|test) ", command)] == []
    assert WORKFLOW["permissions"] == {"contents": "read", "pull-requests": "write"}
    assert len(yaml.safe_load(TENANTS)) == 30


def test_a_new_tenant_passes(pull_request):
    pull_request.merge({"tenants.yaml": TENANTS + "teak: {}\n"})
    checked = pull_request.step("Check")
    assert checked.returncode == 0 and "in dev, staging, prod: 0 errors, 0 warnings" in checked.stdout
    assert "teak" in pull_request.plan(code=0)


def test_a_removed_tenant_fails(pull_request):
    pull_request.merge({"tenants.yaml": WITHOUT_OAK})
    comment = pull_request.plan(code=3)
    assert "TableOak" in comment and 'item = "oak"' in comment


def test_an_approval_lets_its_tenant_go_once(pull_request):
    pull_request.merge({"tenants.yaml": WITHOUT_OAK, "count-macro.toml": APPROVAL})
    assert "The contract ended" in pull_request.plan(code=0)
    pull_request.merge({"tenants.yaml": TENANTS})
    pull_request.merge({"tenants.yaml": WITHOUT_OAK})
    assert pull_request.step("Plan").returncode == 3


def test_a_mistyped_stage_is_annotated_in_the_data_file(pull_request):
    pull_request.merge({"tenants.yaml": TENANTS + "teak: {Stages: [prd]}\n"})
    checked = pull_request.step("Check")
    assert checked.returncode == 1
    assert checked.stdout.count("::error file=tenants.yaml,line=32") == 1

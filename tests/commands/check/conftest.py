import textwrap

import pytest

from count_macro.commands.check.rules import own_findings
from count_macro.commands.check.subject import Subject
from count_macro.inputs.loader import Inputs
from tests.support.command_line import Cli, invoke, write


class InProcess(Cli):
    """Runs the command in this process, which spares each test the import of cfn-lint."""

    def run(self, *arguments, code=0):
        result = invoke(*arguments)
        assert result.exit_code == code, result.output
        return result


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))  # It hides the developer's .cfnlintrc.
    return InProcess(tmp_path)


@pytest.fixture
def findings(tmp_path):
    """Gives check's own findings on a template, without cfn-lint's. `Transform` is added on the last line."""

    def find(text, transform="CountMacro"):
        path = write(tmp_path, "t.yaml", f"{textwrap.dedent(text).strip()}\nTransform: {transform}\n")
        return list(own_findings(Subject(Inputs().load(str(path)).expand(trace=True), None)))

    return find

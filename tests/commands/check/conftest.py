import textwrap

import pytest

from count_macro.commands.check.rules import own_findings
from count_macro.commands.check.subject import Subject
from count_macro.inputs.loader import Inputs
from tests.support.command_line import write


@pytest.fixture
def findings(tmp_path):
    """Gives check's own findings on a template, without cfn-lint's. `Transform` is added on the last line."""

    def find(text, transform="CountMacro"):
        path = write(tmp_path, "t.yaml", f"{textwrap.dedent(text).strip()}\nTransform: {transform}\n")
        return list(own_findings(Subject(Inputs().load(str(path)).expand(trace=True), None)))

    return find

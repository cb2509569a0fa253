import json
import os
import sys
import textwrap
from pathlib import Path

import pytest

from count_macro.documents.reader import read_template
from tests.support.command_line import invoke, write

# It notes how it was called. Like the real one, `build` empties its folder and writes a template there.
FAKE_SAM = """\
import json, os, pathlib, shutil, sys
arguments = sys.argv[1:]
pathlib.Path(sys.argv[0]).with_name("call.json").write_text(json.dumps([arguments, os.getenv("SAM_TEMPLATE_FILE")]))
if arguments[0] == "build":
    folder = arguments[arguments.index("--build-dir") + 1] if "--build-dir" in arguments else ".aws-sam/build"
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder)
    pathlib.Path(folder, "template.yaml").write_text("Resources: {}")
"""


class Project:
    """The current folder, with a stand-in for the SAM CLI on PATH."""

    def __init__(self, folder, tools):
        self.folder, self._tools = folder, tools
        self.sam_does("")

    def sam_does(self, code):
        write(self._tools, "sam", f"#!{sys.executable} -S\n{FAKE_SAM}{textwrap.dedent(code)}").chmod(0o755)

    def write(self, name, text=""):
        return write(self.folder, name, textwrap.dedent(text))

    def run(self, *arguments, code=0):
        """Returns what was printed to stderr. `self.arguments` are then sam's, or None if it did not run."""
        call = self._tools / "call.json"
        call.unlink(missing_ok=True)
        result = invoke("sam", *arguments)
        assert result.exit_code == code, result.output
        self.arguments, self.variable = json.loads(call.read_text()) if call.exists() else (None, None)
        return result.stderr

    def stops(self, *arguments, code=1):
        message = self.run(*arguments, code=code)
        assert self.arguments is None
        return message

    def option(self, name):
        return self.arguments[self.arguments.index(name) + 1]

    def template(self, *stacks):
        """The template that sam was given, or that of a stack nested in it."""
        path = Path(self.option("--template-file"))
        for name in stacks:
            properties = read_template(str(path)).tree["Resources"][name]["Properties"]
            path = path.parent / properties.get("TemplateURL", properties.get("Location"))
        return read_template(str(path)).tree

    def names(self, *stacks):
        return list(self.template(*stacks)["Resources"])


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "app").mkdir()
    monkeypatch.chdir(tmp_path / "app")
    monkeypatch.setenv("PATH", f"{tmp_path / 'tools'}{os.pathsep}{os.environ['PATH']}")
    return Project(tmp_path / "app", tmp_path / "tools")


@pytest.fixture
def topics(project):
    """A project whose template makes `Size` topics."""
    project.write(
        "template.yaml",
        """\
        Transform: CountMacro
        Parameters:
          Size: {Type: Number, Default: 2}
          Label: {Type: String, Default: x}
          Password: {Type: String, NoEcho: true, Default: ""}
        Resources:
          Topic: {Type: AWS::SNS::Topic, Count: !Ref Size, Properties: {DisplayName: !Ref Label}}
        """,
    )
    return project

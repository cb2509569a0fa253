"""The old side of `plan --from` has inputs of its own, and what the plan has not seen is no pass."""

import json

import pytest

from tests.support.command_line import actions, invoke, write
from tests.support.repository import commit, git

MAY = "may be replaced"
TABLES = """\
Transform: CountMacro
Parameters: {Names: {Type: CommaDelimitedList}}
Resources:
  Table: {Type: AWS::DynamoDB::Table, ForEach: !Ref Names}
"""
BOTH, ONE = '{"Names": "acme,stark"}', '{"Names": "acme"}'
GONE = {"TableStark": "removed"}
PARENT = "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: %s}}}"
FROM_DATA = TABLES.replace("!Ref Names", "{In: !Transform {Name: AWS::Include, Parameters: {Location: data.yaml}}}")


def config(names, env="default", more=""):
    return f'version = 0.1\n[{env}.deploy.parameters]\nparameter_overrides = "Names={names}"\n{more}'


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(*options, template="t.yaml", old="git:HEAD"):
    result = invoke("plan", template, "--from", old, "--format", "json", *options)
    assert result.exit_code in (0, 3), result.stderr
    return json.loads(result.stdout) | {"stderr": result.stderr}


@pytest.mark.parametrize(
    ("files", "edit", "options"),
    [
        ({"p.json": BOTH}, {"p.json": ONE}, ["--parameters-file", "p.json"]),
        ({"p.json": BOTH}, {"p.json": ONE}, ["--parameters-file", "file://p.json"]),
        ({"samconfig.toml": config("acme,stark")}, {"samconfig.toml": config("acme")}, []),
        ({"c.toml": config("acme,stark")}, {"c.toml": config("acme")}, ["--config-file", "c.toml"]),
        ({"t.yaml": FROM_DATA, "data.yaml": "{acme: {}, stark: {}}"}, {"data.yaml": "{acme: {}}"}, []),
    ],
)
def test_each_input_is_read_at_the_revision_and_beside_an_old_template(tmp_path, files, edit, options):
    files = {"t.yaml": TABLES} | files
    commit(tmp_path, files | {f"before/{name}": text for name, text in files.items()})
    for name, text in edit.items():
        write(tmp_path, name, text)
    status = git(tmp_path, "status", "--porcelain", "--ignored")
    for old in ("git:HEAD", "before/t.yaml"):
        data = plan(*options, old=old)
        assert (actions(data), data["assumptions"]) == (GONE, [])
    assert git(tmp_path, "status", "--porcelain", "--ignored") == status


def test_a_parameter_file_that_both_sides_read_is_an_assumption_in_every_format(tmp_path):
    for name, text in {"t.yaml": TABLES, "before/t.yaml": TABLES, "p.json": ONE, "was.json": BOTH}.items():
        write(tmp_path, name, text)
    arguments = "plan", "t.yaml", "--from", "before/t.yaml", "--parameters-file", "p.json"
    for output_format in ("text", "json", "markdown"):
        result = invoke(*arguments, "--format", output_format)
        assert (result.exit_code, result.stdout.count("both sides read that one file"), result.stderr) == (0, 1, "")
    assert actions(plan(*arguments[4:], "--from-parameters-file", "was.json", old="before/t.yaml")) == GONE


@pytest.mark.parametrize(("name", "text"), [("p.json", ONE), ("samconfig.toml", config("acme"))])
def test_values_that_move_from_a_default_into_a_new_file_are_compared(tmp_path, name, text):
    commit(tmp_path, {"t.yaml": TABLES.replace("List}", "List, Default: 'acme,stark'}")})
    write(tmp_path, name, text)
    options = ["--parameters-file", name] if name == "p.json" else ["--config-env", "default"]
    assert actions(plan(*options)) == GONE


@pytest.mark.parametrize("ignored", ["", "p.json\nsamconfig.toml"])
@pytest.mark.parametrize(("name", "text"), [("p.json", ONE), ("samconfig.toml", config("acme"))])
def test_values_that_no_revision_has_are_assumed(tmp_path, name, text, ignored):
    commit(tmp_path, {"t.yaml": TABLES, ".gitignore": ignored})
    write(tmp_path, name, text)
    data = plan(*(["--parameters-file", name] if name == "p.json" else []))
    assert (actions(data), name in data["assumptions"][0]) == ({}, True)


def test_a_template_or_an_environment_that_the_revision_lacks_is_a_new_stack(tmp_path):
    commit(tmp_path, {"t.yaml": TABLES, "samconfig.toml": config("acme")})
    write(tmp_path, "samconfig.toml", config("acme", more=config("b", "prod").partition("\n")[2]))
    write(tmp_path, "other.yaml", TABLES)
    for data, added in (plan("--config-env", "prod"), "TableB"), (plan(template="other.yaml"), "TableAcme"):
        assert (actions(data), data["heading"][:11], data["destructive"]) == ({added: "added"}, "A new stack", False)


def test_a_renamed_template_is_compared_with_its_former_path(tmp_path):
    commit(tmp_path, {"was.yaml": TABLES, "samconfig.toml": config("acme,stark")})
    git(tmp_path, "mv", "was.yaml", "t.yaml")
    write(tmp_path, "samconfig.toml", config("acme"))
    assert actions(plan(old="git:HEAD:was.yaml")) == GONE
    assert invoke("plan", "t.yaml", "--from", "git:HEAD:wsa.yaml").exit_code == 1


def test_a_template_that_git_ignores_is_no_new_stack(tmp_path):
    commit(tmp_path, {".gitignore": "build", "build/t.yaml": TABLES})
    result = invoke("plan", "build/t.yaml", "--from", "git:HEAD", "-p", "Names=a")
    assert (result.exit_code, "git ignores" in result.stderr) == (1, True)


def test_another_stack_name_is_a_warning(tmp_path):
    commit(tmp_path, {"t.yaml": TABLES, "samconfig.toml": config("a", more='stack_name = "one"')})
    write(tmp_path, "samconfig.toml", config("a", more='stack_name = "two"'))
    assert "another stack" in plan()["stderr"]


def test_a_child_outside_the_repository_may_have_been_edited(tmp_path):
    write(tmp_path, "child.yaml", "Resources: {Feed: {Type: AWS::SNS::Topic}}")
    commit(tmp_path / "repo", {"t.yaml": PARENT % "../child.yaml"})
    assert actions(plan(template="repo/t.yaml")) == {"Child": MAY}


def test_a_data_file_that_two_templates_include_may_have_been_edited(tmp_path):
    template = FROM_DATA + "  Feed: {Type: AWS::SNS::Topic}"
    for name, text in {"t.yaml": template, "old.yaml": template, "data.yaml": "{acme: {}}"}.items():
        write(tmp_path, name, text)
    data = plan(old="old.yaml")
    assert (actions(data), "--from git:" in data["resources"][0]["reason"]) == ({"TableAcme": MAY}, True)
    assert actions(plan(old="t.yaml")) == {}


THEIRS = """\
Transform: [CountMacro, Theirs]
Parameters: {Tier: {Type: String, Default: gold}}
Resources:
  Feed: {Type: AWS::SNS::Topic, Count: 1, Properties: {DisplayName: a}}
"""


@pytest.mark.parametrize("change", [("gold", "free"), ("Name: a", "Name: b"), ("Count: 1", "Count: 2")])
def test_another_macro_may_make_anything_of_a_new_input_unless_it_is_trusted(tmp_path, change):
    write(tmp_path, "old.yaml", THEIRS)
    write(tmp_path, "t.yaml", THEIRS.replace(*change))
    row = plan(old="old.yaml")["resources"][0]
    assert (row["action"], "--trust-macro Theirs" in row["reason"]) == (MAY, True)
    assert plan("--trust-macro", "Other", old="old.yaml")["destructive"]
    trusting = plan("--trust-macro", "Theirs", old="old.yaml")
    assert (trusting["destructive"], "Theirs" in trusting["assumptions"][0]) == (False, True)


def test_trust_in_a_macro_lets_no_other_loss_pass(tmp_path):
    write(tmp_path, "old.yaml", THEIRS.replace("Count: 1", "Count: 2"))
    write(tmp_path, "t.yaml", THEIRS)
    assert actions(plan("--trust-macro", "Theirs", old="old.yaml")) == {"Feed2": "removed"}


def test_a_snippet_of_another_macro_puts_only_its_resource_in_doubt(tmp_path):
    template = THEIRS.replace(", Theirs", "").replace("Name: a", "Name: {Fn::Transform: {Name: Upper}}")
    write(tmp_path, "t.yaml", template + "  Other: {Type: AWS::SNS::Topic}")
    assert actions(plan("--from-parameter", "Tier=free", old="t.yaml")) == {"Feed1": MAY}


def test_an_export_that_changes_is_named_and_passes(tmp_path):
    template = "Resources: {A: {Type: AWS::SNS::Topic}}\nOutputs: {B: {Value: %s, Export: {Name: feed}}}"
    write(tmp_path, "old.yaml", template % "one")
    write(tmp_path, "t.yaml", template % "two")
    data = plan(old="old.yaml")
    assert (data["destructive"], "feed changes" in data["assumptions"][0]) == (False, True)


@pytest.mark.parametrize("template", ["t.yaml", "infra/t.yaml"])
def test_a_second_checkout_has_its_own_samconfig_and_the_files_that_it_includes(tmp_path, monkeypatch, template):
    settings = 'version = 0.1\n[prod.deploy.parameters]\nparameter_overrides = "file://p.json"'
    files = {template: TABLES, "samconfig.toml": settings, "p.json": BOTH}
    for name, text in files.items():
        write(tmp_path / "before", name, text)
    commit(tmp_path / "now", files)
    write(tmp_path / "now", "p.json", ONE)
    monkeypatch.chdir("now")
    for old in (f"../before/{template}", "git:HEAD"):
        data = plan("--config-env", "prod", template=template, old=old)
        assert (actions(data), data["assumptions"]) == (GONE, [])
    (tmp_path / "before/samconfig.toml").unlink()
    assert "p.json" in plan("--config-env", "prod", template=template, old=f"../before/{template}")["assumptions"][0]


def test_a_revision_without_its_prefix_is_no_new_stack(tmp_path):
    commit(tmp_path, {"t.yaml": TABLES})
    result = invoke("plan", "t.yaml", "--from", "HEAD")
    assert (result.exit_code, "--from git:HEAD" in result.stderr) == (1, True)

"""`count-macro plan FOLDER`, and a template that has been renamed."""

import json

import pytest

from tests.support.command_line import invoke, run, write
from tests.support.repository import commit

TABLES = """\
Transform: CountMacro
Parameters: {Names: {Type: CommaDelimitedList%s}}
Resources:
  Table: {Type: AWS::DynamoDB::Table, ForEach: !Ref Names}
"""
TOPIC = "Resources:\n  Topic: {Type: AWS::SNS::Topic}\n"


def stage(env, names, stack=None, template=None):
    settings = {"parameter_overrides": f"Names={names}", "stack_name": stack or env, "template_file": template}
    return f"[{env}.deploy.parameters]\n" + "".join(f'{key} = "{text}"\n' for key, text in settings.items() if text)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Commits the old files, writes the new ones (None deletes one), and plans in this process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.cpu_count", lambda: 1)

    def plan(old, new, *arguments, code):
        commit(tmp_path, old)
        for name, text in new.items():
            (tmp_path / name).unlink() if text is None else write(tmp_path, name, text)
        done = invoke("plan", *(arguments or ["."]), "--from", "git:HEAD")
        assert done.exit_code == code, done.output
        return done.output

    return plan


def test_worker_processes_plan_every_stage_and_a_fault_hides_no_other_result(tmp_path):
    config = stage("dev", "a") + stage("prod", "a,%s")
    commit(tmp_path, {"app/t.yaml": TABLES % "", "app/samconfig.toml": config % "b", "bare/t.yaml": TABLES % ""})
    write(tmp_path, "app/samconfig.toml", config % "c")
    done = run("plan", ".", "--from", "git:HEAD", cwd=tmp_path)
    assert done.returncode == 1
    assert "app/t.yaml (dev): no changes" in done.stdout and "TableB" in done.stdout
    assert "bare/t.yaml (default): not planned" in done.stdout and "Names" in done.stderr


def test_an_environment_narrows_the_run(project):
    old = {"t.yaml": TABLES % "", "samconfig.toml": stage("dev", "a") + stage("prod", "a,b")}
    new = {"samconfig.toml": stage("dev", "a") + stage("prod", "a")}
    assert "prod" not in project(old, new, ".", "--config-env", "dev", code=0)


def test_several_files_are_planned_in_every_environment(project):
    old = {"a/t.yaml": TABLES % "", "a/samconfig.toml": stage("prod", "a,b"), "b.yaml": TOPIC, "c.yaml": TOPIC}
    output = project(old, {"a/samconfig.toml": stage("prod", "a")}, "a/t.yaml", "b.yaml", code=3)
    assert "b.yaml" in output and "c.yaml" not in output


def test_a_root_or_an_environment_that_has_gone_is_named(project):
    old = {"a/t.yaml": TABLES % "", "a/samconfig.toml": stage("dev", "a") + stage("prod", "a"), "b.yaml": TOPIC}
    output = project(old, {"a/samconfig.toml": stage("dev", "a"), "b.yaml": None}, code=0)
    assert "a/t.yaml (prod) has gone" in output and "b.yaml has gone" in output


def test_a_template_that_has_been_emptied_is_a_fault(project):
    assert "b.yaml (default): not planned" in project({"a.yaml": TOPIC, "b.yaml": TOPIC}, {"b.yaml": ""}, code=1)


@pytest.mark.parametrize("is_folder", [True, False])
@pytest.mark.parametrize(
    ("template", "env", "new"),
    [
        ("old/app.yaml", "prod", {"old/t.yaml": None, "old/samconfig.toml": stage("prod", "a")}),
        ("old/t.yaml", "live", {"old/samconfig.toml": stage("live", "a", stack="prod")}),
        ("old/app.yaml", "prod", {"old/samconfig.toml": stage("prod", "a", template="app.yaml")}),
        ("new/t.yaml", "prod", {"old/t.yaml": None, "new/samconfig.toml": stage("prod", "a")}),
    ],
    ids=["template", "environment", "template_file", "folder"],
)
def test_a_stack_is_followed_through_a_rename(project, template, env, new, is_folder):
    old = {"old/t.yaml": TABLES % ", Default: a", "old/samconfig.toml": stage("prod", "a,b")}
    arguments = [template.partition("/")[0]] if is_folder else [template, "--config-env", env]
    output = project(old, new | {template: TABLES % ""}, *arguments, code=3)
    assert "TableB" in output and "has gone" not in output


def test_a_new_stage_is_not_compared_with_a_stage_that_stays(project):
    prod = stage("prod", "a,b", stack="app")
    new = {"samconfig.toml": prod + stage("dev", "a", stack="app")}
    assert "A new stack" in project({"t.yaml": TABLES % "", "samconfig.toml": prod}, new, code=0)


def test_json_has_each_plan(project):
    old = {"t.yaml": TABLES % "", "samconfig.toml": stage("dev", "a") + stage("prod", "a")}
    data = json.loads(project(old, {}, ".", "--format", "json", code=0))
    assert [(each["template"], each["env"]) for each in data["stacks"]] == [("t.yaml", "dev"), ("t.yaml", "prod")]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([".", "--from", "t.yaml"], "--from git:REV"),
        ([".", "--stack", "one"], "One stack cannot serve"),
        (["t.yaml", "-p", "Names=a", "hunter2", "--stack"], "Argument 2 is no file"),
    ],
)
def test_what_cannot_serve_several_templates_is_refused(tmp_path, arguments, words):
    commit(tmp_path, {"t.yaml": TABLES % "", "samconfig.toml": stage("dev", "a") + stage("prod", "a")})
    done = run("plan", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and words in done.stderr and "hunter2" not in done.stderr


def test_a_folder_is_planned_against_the_stacks_that_its_samconfig_names(tmp_path, emulator):
    queues = "Resources:\n  One: {Type: AWS::SQS::Queue}\n"
    body = queues + "  Two: {Type: AWS::SQS::Queue}\n"
    emulator.client("cloudformation").create_stack(StackName="folder-prod", TemplateBody=body)
    config = "".join(f'[{env}.deploy.parameters]\nstack_name = "folder-{env}"\n' for env in ("dev", "prod"))
    commit(tmp_path, {"template.yaml": queues, "samconfig.toml": config})
    done = run("plan", ".", "--stack", cwd=tmp_path, env=emulator.env)
    assert done.returncode == 3, done.stderr
    assert "A first deployment of the stack folder-dev" in done.stdout and "- Two" in done.stdout

    write(tmp_path, "other.yaml", TOPIC)
    done = run("plan", ".", "--stack", "--config-env", "dev", cwd=tmp_path, env=emulator.env)
    assert done.returncode == 1
    assert "other.yaml (dev): not planned" in done.stdout and "template.yaml (dev): 1 added" in done.stdout


NESTING = "Resources:\n  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: %s}}\n"
BOTH, ONE = TABLES % ', Default: "a,b"', TABLES % ", Default: a"
PROD = '[prod.deploy.parameters]\nstack_name = "prod"\n'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"t.yaml": BOTH}, {"samconfig.toml": stage("live", "a", stack="prod") + 'region = "eu-west-1"\n'}),
        ({"template.yaml": BOTH, "t.yaml": ONE}, {"samconfig.toml": PROD + 'template_file = "t.yaml"\n'}),
        ({"t.yaml": BOTH}, {"template.yaml": NESTING % "t.yaml"}),
        ({"template.yaml": NESTING % "t.yaml", "t.yaml": BOTH}, {"template.yaml": None}),
    ],
    ids=["a region is set", "a neighbour takes over", "it becomes a child", "its child takes over"],
)
def test_a_stack_is_compared_with_whatever_deployed_it(project, old, new):
    output = project(old | {"samconfig.toml": PROD}, new, code=3)
    assert "TableB" in output and "has gone" not in output


def test_a_template_that_is_linked_into_each_stages_folder_is_planned_in_each(project, tmp_path):
    for name in ("dev", "prod"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "template.yaml").symlink_to("../t.yaml")
    old = {"t.yaml": ONE, "dev/samconfig.toml": stage("dev", "a"), "prod/samconfig.toml": stage("prod", "a,b")}
    assert "TableB" in project(old, {"prod/samconfig.toml": stage("prod", "a")}, code=3)


def test_a_nested_template_with_a_stack_of_its_own_is_planned_as_that_too(project):
    old = {"t.yaml": NESTING % "db/t.yaml", "db/t.yaml": ONE, "db/samconfig.toml": stage("prod", "a,b")}
    assert "TableB" in project(old, {"db/samconfig.toml": stage("prod", "a")}, code=3)


@pytest.mark.parametrize(("names", "code"), [("a,b", 0), ("a", 1)])
def test_a_change_to_a_samconfig_that_goes_with_no_template_does_not_pass(project, names, code):
    old = {"infra/t.yaml": ONE, "samconfig.toml": stage("prod", "a,b")}
    output = project(old, {"samconfig.toml": stage("prod", names)}, code=code)
    assert ("Set template_file" in output) == bool(code)


def test_a_single_plan_names_the_stages_that_it_leaves_out(project):
    output = project({"t.yaml": ONE, "samconfig.toml": stage("prod", "a,b")}, {}, "t.yaml", code=0)
    assert "Assumed: The stack is none of samconfig.toml: prod." in output


@pytest.mark.parametrize(
    ("option", "suffix", "text"),
    [
        ("--parameters-file", "json", '[{"ParameterKey": "Names", "ParameterValue": "%s"}]'),
        ("--config-file", "toml", stage("default", "%s")),
    ],
)
def test_a_file_of_values_is_followed_through_a_rename(project, option, suffix, text):
    old = {"t.yaml": ONE, f"prod.{suffix}": text % "a,b", f"dev.{suffix}": text % "c,d"}
    new = {f"prod.{suffix}": None, f"dev.{suffix}": None, f"values/prod.{suffix}": text % "a"}
    output = project(old, new, "t.yaml", option, f"values/prod.{suffix}", code=3)
    assert "TableB" in output and f"and was prod.{suffix}" in output


def approval(template="", env="", reason="Closed"):
    fields = {"template": template, "env": env, "item": "b"}
    return f'[[approved]]\nreason = "{reason}"\n' + "".join(f'{k} = "{v}"\n' for k, v in fields.items() if v)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            {"count-macro.toml": approval("x/t.yaml")},
            {"x/t.yaml": None, "x/u.yaml": ONE, "count-macro.toml": approval("x/u.yaml")},
        ),
        (
            {"count-macro.toml": approval(env="prod")},
            {"x/samconfig.toml": stage("live", "a", stack="prod"), "count-macro.toml": approval(env="live")},
        ),
        (
            {"x/count-macro.toml": approval("t.yaml")},
            {"x/t.yaml": ONE, "x/count-macro.toml": None, "count-macro.toml": approval("x/t.yaml")},
        ),
        ({"y/count-macro.toml": approval()}, {"x/t.yaml": None, "y/t.yaml": ONE, "y/samconfig.toml": PROD}),
    ],
    ids=["its template", "its environment", "its file", "the template comes under it"],
)
def test_a_move_does_not_revive_a_spent_approval(project, old, new):
    assert "TableB" in project({"x/t.yaml": BOTH, "x/samconfig.toml": PROD} | old, new, code=3)


def test_the_change_that_mends_an_approval_can_pass(project):
    old = {"t.yaml": BOTH, "count-macro.toml": approval(reason="")}
    assert "(allowed)" in project(old, {"t.yaml": ONE, "count-macro.toml": approval()}, code=0)


def test_each_entry_to_add_is_for_the_file_that_its_template_reads(project):
    old = {f"{folder}/t.yaml": BOTH for folder in "xyz"} | {"x/count-macro.toml": "", "y/count-macro.toml": ""}
    output = project(old, {f"{folder}/t.yaml": ONE for folder in "xyz"}, code=3)
    assert "approve it in x/count-macro.toml" in output and output.count('template = "t.yaml"') == 3
    assert "# In y/count-macro.toml" in output and "# In z/count-macro.toml" in output


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_password_is_not_shown_even_without_noecho(project, form):
    text = "Resources:\n  Db: {Type: AWS::RDS::DBInstance, Properties: {MasterUserPassword: hunter%d}}\n"
    output = project({"t.yaml": text % 2}, {"t.yaml": text % 3}, ".", "--format", form, code=0)
    assert "MasterUserPassword" in output and "hunter" not in output

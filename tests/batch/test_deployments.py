"""Which templates and environments a folder stands for."""

import pytest

from count_macro.batch.deployments import deployments, wanted_deployments
from count_macro.inputs.loader import Inputs
from count_macro.reporting.findings import InputError
from tests.support.command_line import write
from tests.support.repository import commit

TOPIC = "Resources:\n  Topic: {Type: AWS::SNS::Topic}\n"
STAGES = '[dev.deploy.parameters]\nstack_name = "d"\n[prod.global.parameters]\nstack_name = "p"\n'


def nesting(url, more=""):
    stack = f"    Type: AWS::CloudFormation::Stack\n{more}    Properties:\n      TemplateURL: {url}\n"
    return f"Transform: CountMacro\nConditions: {{Never: !Equals [a, b]}}\nResources:\n  Child:\n{stack}"


@pytest.fixture
def found(tmp_path, monkeypatch):
    """Writes the files, and gives each deployment as "template environment"."""
    monkeypatch.chdir(tmp_path)

    def run(files, *paths, **options):
        for name, text in files.items():
            write(tmp_path, name, text)
        return [f"{each.template} {each.environment.name}" for each in deployments(paths or ["."], Inputs(**options))]

    return run


def test_files_of_other_kinds_are_left_out(found):
    others = {
        "data.yaml": "orders: {Type: AWS::SQS::Queue}\n",
        "serverless.yml": "resources:\n  Resources:\n    A: {Type: AWS::SNS::Topic}\n",
        "listing.json": '{"Resources": [{"Type": "AWS::SNS::Topic"}]}',
        "chart.yaml": "{{ not yaml }}: [\n",
        "notes.md": TOPIC,
        ".aws-sam/build/template.yaml": TOPIC,
    }
    assert found({"a/t.YML": TOPIC, **others}) == ["a/t.YML default"]


def test_what_git_ignores_is_left_out_and_what_is_new_is_not(found, tmp_path):
    commit(tmp_path, {".gitignore": "build/\n", "old.yaml": TOPIC})
    assert found({"build/t.yaml": TOPIC, "new.yaml": TOPIC}) == ["new.yaml default", "old.yaml default"]


@pytest.mark.parametrize("data", [TOPIC.encode() + b"  [", TOPIC.encode() + b"# caf\xe9\n", TOPIC.encode("utf-16")])
def test_a_template_is_found_even_if_it_cannot_be_read(found, tmp_path, data):
    (tmp_path / "t.yaml").write_bytes(data)
    assert found({}) == ["t.yaml default"]


@pytest.mark.parametrize(
    "parent",
    [
        nesting("parts/a.yaml"),
        nesting("parts/a.yaml", "    Condition: Never\n"),
        nesting("parts/${Each}.yaml", "    ForEach: [a]\n"),
        nesting("!Sub ${Base}/a.yaml", "    Condition: Never\n"),
        "Fn::Transform: {Name: AWS::Include, Parameters: {Location: parts/a.yaml}}\n",
    ],
)
def test_a_nested_template_is_no_root_and_its_neighbour_is(found, parent):
    files = {"t.yaml": parent, "parts/a.yaml": TOPIC, "parts/b.yaml": TOPIC}
    files["count-macro.toml"] = '[folders]\n"${Base}/" = "parts"\n'
    assert found(files) == ["parts/b.yaml default", "t.yaml default"]


def test_a_nested_template_is_a_root_too_if_it_is_named(found):
    files = {"t.yaml": nesting("a.yaml"), "a.yaml": TOPIC}
    assert found(files, ".", "./a.yaml") == ["a.yaml default", "t.yaml default"]
    config = '[alone.deploy.parameters]\ntemplate_file = "a.yaml"\n'
    assert found({"samconfig.toml": config}) == ["a.yaml alone", "t.yaml default"]


def test_templates_that_only_nest_each_other_are_not_passed_over(found):
    assert found({"a.yaml": nesting("b.yaml"), "b.yaml": nesting("a.yaml")}) == ["a.yaml default", "b.yaml default"]


def test_each_environment_that_can_deploy_counts(found):
    config = "version = 0.1\n[default.build.parameters]\ncached = true\n" + STAGES
    assert found({"t.yaml": TOPIC, "samconfig.toml": config}) == ["t.yaml dev", "t.yaml prod"]


def test_a_samconfig_above_serves_the_template_that_it_builds(found):
    config = '[default.build.parameters]\ntemplate_file = "infra/t.yaml"\n' + STAGES
    files = {"infra/t.yaml": TOPIC, "other/t.yaml": TOPIC, "samconfig.toml": config}
    assert found(files) == ["infra/t.yaml dev", "infra/t.yaml prod", "other/t.yaml default"]


def test_a_named_samconfig_takes_the_place_of_the_usual_one(found):
    files = {"t.yaml": TOPIC, "samconfig.toml": STAGES, "eu.toml": '[eu.deploy.parameters]\nregion = "eu-west-1"\n'}
    assert found(files, config_file="eu.toml") == ["t.yaml eu"]


def test_an_environment_narrows_the_run_and_must_exist(found):
    found({"a/t.yaml": TOPIC, "a/samconfig.toml": STAGES, "b/t.yaml": TOPIC})
    assert [each.template for each in wanted_deployments(["."], Inputs(config_env="prod"))] == ["a/t.yaml"]
    with pytest.raises(InputError, match=r"the environment prd\. There are: dev, prod, default"):
        wanted_deployments(["."], Inputs(config_env="prd"))


def test_each_folder_that_is_given_must_hold_a_template(found):
    found({"a/t.yaml": TOPIC, "b/notes.md": ""})
    with pytest.raises(InputError, match=r"^b: There is no template in this folder"):
        wanted_deployments(["a", "b"], Inputs())

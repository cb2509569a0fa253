"""Which SAM configuration a command uses, and what it says where `sam deploy` would surprise."""

import json

import pytest

from tests.support.command_line import invoke, write

TEMPLATE = """
Transform: CountMacro
Parameters:
  Names: {Type: CommaDelimitedList, Default: a}
  Size: {Type: String, Default: "1"}
  Token: {Type: String, NoEcho: true, Default: ""}
Resources: {Queue: {Type: "AWS::SQS::Queue", ForEach: !Ref Names}}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("t.yaml", "infra/t.yaml"):
        write(tmp_path, name, TEMPLATE)
    return tmp_path


def configure(folder, overrides, more="", environment="default"):
    text = f"[{environment}.deploy.parameters]\nparameter_overrides = {json.dumps(overrides)}\n{more}"
    write(folder, "samconfig.toml", text)


def expand(template="t.yaml", *options):
    result = invoke("expand", template, "--format", "json", *options)
    assert result.exit_code == 0, result.stderr
    found = json.loads(result.stderr)["diagnostics"] if result.stderr else []
    return list(json.loads(result.stdout)["Resources"]), [warning["cause"] for warning in found]


@pytest.mark.parametrize(
    ("naming", "queue"),
    [
        ('template_file = "infra/t.yaml"', "QueueB"),
        ('[default.global.parameters]\ntemplate = "./infra/../infra/t.yaml"', "QueueB"),
        ('[default.build.parameters]\ntemplate_file = "infra/t.yaml"', "QueueB"),
        ('[prod.deploy.parameters]\ntemplate_file = "infra/t.yaml"', "QueueA"),
        ('template_file = "t.yaml"', "QueueA"),
        ('template_file = "\\u0000"', "QueueA"),
        ("", "QueueA"),
    ],
)
def test_the_projects_file_applies_to_the_template_that_it_names(project, monkeypatch, naming, queue):
    configure(project, "Names=b", naming)
    assert expand("infra/t.yaml") == ([queue], [])
    monkeypatch.chdir("infra")
    assert expand("t.yaml") == ([queue], [])


def test_includes_of_the_projects_file_start_from_its_folder(project, monkeypatch):
    configure(project, "file://values.yaml", 'template_file = "infra/t.yaml"', "prod")
    write(project, "values.yaml", "Names: b")
    write(project, "infra/values.yaml", "Names: c")
    monkeypatch.chdir("infra")
    assert expand("t.yaml", "--config-env", "prod") == (["QueueB"], [])


def test_the_search_ends_with_the_repository(project, monkeypatch):
    configure(project, "Names=b", 'template_file = "infra/t.yaml"')
    (project / "infra/.git").mkdir()
    monkeypatch.chdir("infra")
    assert expand("t.yaml") == (["QueueA"], [])


def test_of_two_files_the_one_beside_the_template_wins_with_a_warning(project):
    configure(project, "Names=b", 'template_file = "infra/t.yaml"')
    configure(project / "infra", "Names=c")
    queues, [warning] = expand("infra/t.yaml")
    assert queues == ["QueueC"] and "infra/samconfig.toml is used" in warning
    assert expand("infra/t.yaml", "--config-file", "samconfig.toml") == (["QueueB"], [])


def test_a_broken_file_in_another_folder_only_warns(project):
    write(project, "samconfig.toml", "[")
    queues, [warning] = expand("infra/t.yaml")
    assert queues == ["QueueA"] and "not valid TOML" in warning


@pytest.mark.parametrize(
    ("overrides", "queue", "cause"),
    [
        ('Token="hunter2"\nNames=b', "QueueA", "ignores the pair for Names after the value of Token"),
        ("Token=hunter2\nNames=b", "QueueA", "takes the pair for Names as part of the value of Token"),
        ("Token=hunter2,Names=b", "QueueA", "takes the pair for Names as part of the value of Token"),
        ("Token=hunter2\n  Names=b", "QueueB", "keeps a line break, tab or separator in the value of Token"),
        ("Token=hunter2, Names=b", "QueueB", "keeps a line break, tab or separator in the value of Token"),
        ("Token=my hunter2 Names=b", "QueueB", "ignores text after the value of Token"),
        ('Token="a"hunter2=x Names=b', "QueueB", "ignores text after the value of Token"),
        ("ParameterKey=Names,ParameterValue=b Token=hunter2", "QueueB", "ignores the pair for Token"),
        ("Token = hunter2 Names=b", "QueueB", "ignores the pair for Token at the start"),
        ("Token=my hunter2=x Names=b", "QueueB", "no parameter of the name after the value of Token"),
        ("Size=2 Names=", "QueueA", "ignores the pair for Names"),
    ],
)
def test_a_pair_that_sam_drops_or_garbles_is_used_as_sam_sends_it(project, overrides, queue, cause):
    configure(project, overrides)
    queues, [warning] = expand()
    assert queues == [queue] and cause in warning and "hunter2" not in warning


@pytest.mark.parametrize(
    "overrides",
    ['Size="1", Names="b"', "Size=dc=x,dc=y Names=b\n", 'Size="x\nNames=c" Names=b', ["Names=c", "Names=b"]],
)
def test_pairs_that_arrive_whole_get_no_warning(project, overrides):
    configure(project, overrides)
    assert expand() == (["QueueB"], [])


@pytest.mark.parametrize(
    ("value", "queues", "warns"),
    [
        ("[no, se]", ["QueueNo", "QueueSe"], False),
        ("12", ["Queue12"], False),
        ("'010'", ["Queue010"], False),
        ("010", ["Queue10"], True),
        ("true", ["QueueTrue"], True),
    ],
)
def test_yaml_is_version_1_2_and_a_respelled_value_warns(project, value, queues, warns):
    write(
        project, "samconfig.yaml", f"default: {{deploy: {{parameters: {{parameter_overrides: {{Names: {value}}}}}}}}}"
    )
    found, warnings = expand()
    assert found == queues and ["as it is written" in warning for warning in warnings] == [True] * warns


@pytest.mark.parametrize(("value", "warns"), [("1.10", True), ("1.5", False), ("3", False), ("false", True)])
def test_a_respelled_toml_value_warns(project, value, warns):
    write(project, "samconfig.toml", f"[default.deploy.parameters]\nparameter_overrides = {{Size = {value}}}")
    assert len(expand()[1]) == warns


@pytest.mark.parametrize(
    "text", ["[default.deploy]\nparameter_overrides", "[default.deploy.parameters]\nparameter-overrides"]
)
def test_overrides_that_sam_does_not_look_for_warn(project, text):
    write(project, "samconfig.toml", f'{text} = "Names=b"')
    assert expand() == (["QueueA"], ["The SAM CLI ignores the overrides where they stand."])


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DEPLOY = "[default.deploy.parameters]\nparameter_overrides = "


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("samconfig.toml", DEPLOY + '"hunter2"', "cannot be read"),
        ("samconfig.toml", DEPLOY + "3", "cannot be read"),
        ("samconfig.toml", DEPLOY + '"Token=hunter2', "samconfig.toml:2:"),
        ("samconfig.toml", DEPLOY + '"file://loop.yaml"', "without end"),
        ("samconfig.toml", DEPLOY + '"file://lost.yaml"', "lost.yaml, which is no file"),
        ("samconfig.toml", "a = " + "[" * 5000, "not valid TOML"),
        ("samconfig.yaml", "Token: hunter2\nToken: hunter2", "samconfig.yaml:2:1"),
        ("samconfig.yaml", "Token: 2024-13-45", "not valid YAML"),
        ("samconfig.yaml", "- hunter2", "not a SAM configuration"),
        ("samconfig.yaml", 'a: "\\ud800"', "escape"),
        ("samconfig.yaml", "- a\n" * 50_000, "30,000 values"),
        ("samconfig.toml", "#" * 1_000_001, "over the limit"),
        ("samconfig.toml", DEPLOY + json.dumps("A=1 " * 2001), "more than 2,000 values"),
        ("samconfig.yaml", "a: &a [*a, 1]\ndefault: {deploy: {parameters: {parameter_overrides: *a}}}", "error"),
        ("samconfig.yaml", ALIASES, "fewer aliases"),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_unquoted(project, name, text, cause):
    write(project, name, text)
    write(project, "loop.yaml", "$include: file://loop.yaml")
    result = invoke("expand", "t.yaml")
    assert result.exit_code == 1 and cause in result.stderr and "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("overrides", "options", "named"),
    [
        ("Names=b Size=3", ["-p", "Size=2"], "Names"),
        ("Names=b", ["--parameters-file", "p.json"], "Names"),
        ("Names=a Token=hunter2", ["-p", "Size=2"], "Token"),
        ("Names=b", [], None),
        ("Names=a", ["-p", "Size=2"], None),
        ("Names=b", ["-p", "Names=c"], None),
    ],
)
def test_merging_warns_only_where_sam_deploy_would_get_other_values(project, overrides, options, named):
    configure(project, overrides)
    write(project, "p.json", '{"Size": "2"}')
    cause = f"This run takes {named} from this file, but sam deploy --parameter-overrides would ignore it."
    assert expand("t.yaml", *options)[1] == ([cause] if named else [])


def test_a_plan_warns_once_and_not_of_the_old_values(project):
    configure(project, "Names=b Size=3")
    assert invoke("plan", "t.yaml", "--from", "t.yaml", "-p", "Size=2").stderr.count("--parameter-overrides") == 1
    assert invoke("plan", "t.yaml", "--from", "t.yaml", "--from-parameter", "Size=2").stderr == ""


def test_a_missing_old_template_is_reported_as_missing(project):
    configure(project, "Names=b", 'template_file = "infra/t.yaml"')
    result = invoke("plan", "infra/t.yaml", "--from", "lost/t.yaml")
    assert result.exit_code == 1 and "lost/t.yaml: error: The file cannot be read" in result.stderr

"""`count-macro sam` finds the template and the values where the SAM CLI would, and passes the rest on."""

import shutil

import pytest

OTHER = "Transform: CountMacro\nResources: {Queue: {Type: AWS::SQS::Queue, Count: 1}}\n"
CONFIG = """\
version = 0.1
[default.global.parameters]
parameter_overrides = "Size=1"
[default.deploy.parameters]
parameter_overrides = "Size=3"
[default.local_start_api.parameters]
parameter_overrides = "Size=4"
[prod.build.parameters]
parameter_overrides = ["Size=5"]
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ["logs", "-t", "--stack-name", "web"],
        ["--version"],
        ["local", "generate-event", "s3", "put"],
        ["list", "stack-outputs"],
        ["deploy", "--help"],
        ["build", "--hook-name", "terraform"],
        ["no-such-command", "--", "-x"],
    ],
)
def test_a_command_without_a_template_passes_through(project, arguments):
    project.write("template.yaml", "not: [a template")
    project.run(*arguments)
    assert project.arguments == arguments
    assert not (project.folder / ".aws-sam/count-macro").exists()


def test_the_other_arguments_reach_sam_as_typed(topics):
    tail = ["Fn", "-u", "-bi", "image", "-e", "A=b c", "--parameter-overrides", "Size=1", "Label=y", "--cached"]
    topics.run("--debug", "build", "-t", "template.yaml", *tail)
    assert topics.arguments == ["--debug", "build", "--template-file", ".aws-sam/count-macro/template.yaml", *tail]
    assert topics.names() == ["Topic1"]


@pytest.mark.parametrize(
    "option", [["-t", "o.yml"], ["-to.yml"], ["--template", "o.yml"], ["--template-file=o.yml"], ["-ut", "o.yml"]]
)
def test_each_spelling_of_the_template_option_is_replaced(topics, option):
    topics.write("o.yml", OTHER)
    topics.run("build", *option)
    assert topics.names() == ["Queue1"]
    assert topics.arguments[3:] == (["-u"] if "-ut" in option else [])


@pytest.mark.parametrize("key", ["template_file", "template"])
def test_the_samconfig_may_name_the_template(topics, key):
    topics.write("infra/o.yaml", OTHER)
    topics.write("samconfig.yaml", f"default: {{build: {{parameters: {{{key}: infra/o.yaml}}}}}}")
    topics.run("build")
    assert (topics.names(), topics.option("--config-file")) == (["Queue1"], str(topics.folder / "samconfig.yaml"))


def test_the_environment_may_name_the_template(topics, monkeypatch):
    monkeypatch.setenv("SAM_TEMPLATE_FILE", str(topics.write("o.yaml", OTHER)))
    topics.run("validate")
    assert topics.names() == ["Queue1"]


@pytest.mark.parametrize(
    ("arguments", "size"),
    [
        (["build"], 1),
        (["deploy"], 3),
        (["validate"], 3),
        (["local", "start-api"], 4),
        (["build", "--config-env", "prod"], 5),
        (["build", "--config-env", "absent"], 2),
        (["deploy", "--parameter-overrides", "Label=y"], 2),
        (["deploy", "--parameter-overrides=Label=y", "Size=6"], 6),
        (["deploy", "--parameter-overrides", "ParameterKey=Size,ParameterValue=7"], 7),
        (["deploy", "--parameter-overrides", "Size=6", "--parameter-overrides", "Label=y"], 2),
        (["deploy", "--parameter-overrides", "file://values.yaml"], 8),
    ],
)
def test_each_command_has_its_own_values(topics, arguments, size):
    topics.write("samconfig.toml", CONFIG)
    topics.write("values.yaml", "Size: 8")
    topics.run(*arguments)
    assert len(topics.names()) == size
    assert topics.template()["Parameters"]["Size"]["AllowedValues"] == [size]


def test_the_samconfig_is_the_one_beside_a_template_that_is_named(topics):
    topics.write("infra/samconfig.toml", CONFIG)
    topics.write("samconfig.toml", CONFIG.replace("Size=1", "Size=9"))
    shutil.move("template.yaml", "infra")
    topics.run("build", "-t", "infra/template.yaml")
    assert topics.names() == ["Topic1"]
    assert topics.option("--config-file") == str(topics.folder / "infra/samconfig.toml")


def test_the_region_is_never_that_of_aws_region(project, monkeypatch):
    project.write("template.yaml", OTHER.replace("Count: 1", "ForEach: !Split [x, !Ref AWS::Region]"))
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert "--region" in project.stops("build")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-west-2")
    project.run("build")
    assert project.names() == ["QueueUsWest2"]


def test_a_missing_value_is_asked_for_in_the_words_of_sam(project):
    project.write("template.yaml", "Parameters: {N: {Type: Number}}\n" + OTHER.replace("1", "!Ref N"))
    assert "Give it with --parameter-overrides N=VALUE." in project.stops("build")
    assert "samconfig's parameter_overrides, as N=VALUE" in project.stops("validate")


def test_a_misspelt_parameter_stops_and_a_foreign_one_is_a_warning(topics):
    assert "Did you mean Size?" in topics.stops("build", "--parameter-overrides", "Sise=3")
    assert "warning" in topics.run("build", "--parameter-overrides", "Unrelated=3")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["build", "-t", "absent.yaml"], 1, "absent.yaml: error: The file cannot be read"),
        (["build", "-t"], 2, "--template-file needs a value"),
        (["build", "--config-file", "absent.toml"], 1, "no such configuration file"),
        (["build", "--parameter-overrides", "Size"], 1, "cannot be read"),
        (["build", "--parameter-overrides", "Size=many"], 1, "Size"),
        (["build", "--save-params", "-t", "template.yaml"], 2, "template_file"),
    ],
)
def test_bad_input_stops_before_anything_is_written(topics, arguments, code, words):
    assert words in topics.stops(*arguments, code=code)
    assert [path.name for path in topics.folder.iterdir()] == ["template.yaml"]


def test_without_sam_the_error_says_how_to_get_it(topics, monkeypatch):
    monkeypatch.setenv("PATH", str(topics.folder))
    assert "The SAM CLI is not on PATH" in topics.stops("build")
    assert [path.name for path in topics.folder.iterdir()] == ["template.yaml"]


def test_a_samconfig_that_sam_saves_goes_where_sam_would_have_put_it(topics):
    topics.sam_does("pathlib.Path('.aws-sam/count-macro/samconfig.toml').write_text('version = 0.1')")
    topics.run("deploy", "--guided")
    assert (topics.folder / "samconfig.toml").read_text() == "version = 0.1"
    topics.write("samconfig.toml", "version = 0.2")
    assert "samconfig.toml does not have them" in topics.run("deploy", "-g")
    assert (topics.folder / "samconfig.toml").read_text() == "version = 0.2"


def test_save_params_is_not_given_the_expansion_to_save(topics):
    topics.run("build", "--save-params")
    assert (topics.arguments, topics.variable) == (["build", "--save-params"], ".aws-sam/count-macro/template.yaml")


def test_start_api_still_finds_the_static_files(topics):
    topics.write("public/index.html")
    topics.run("local", "start-api")
    assert topics.option("--static-dir") == str(topics.folder / "public")

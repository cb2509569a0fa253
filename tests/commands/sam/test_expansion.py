"""What `count-macro sam` writes for the SAM CLI, and when it refuses a build."""

import shlex

import pytest

ROOT = """\
Transform: CountMacro
Parameters:
  Teams: {Type: CommaDelimitedList, Default: "red,blue"}
  Size: {Type: Number, Default: 1}
Resources:
  Topic: {Type: AWS::SNS::Topic}
  Team:
    Type: AWS::CloudFormation::Stack
    ForEach: !Ref Teams
    Properties:
      TemplateURL: parts/team.yaml
      Parameters: {Code: "../src/${Each}", Size: !Ref Size}
"""
TEAM = """\
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Parameters: {Code: {Type: String}, Size: {Type: Number}}
Resources:
  Fn:
    Type: AWS::Serverless::Function
    Properties: {CodeUri: !Ref Code, Runtime: python3.13, Handler: app.handler}
    Metadata: {ContextPath: make}
  Inner:
    Type: AWS::Serverless::Application
    Properties: {Location: inner.yaml, Parameters: {Size: !Ref Size}}
"""
INNER = """\
Transform: CountMacro
Parameters: {Size: {Type: Number}}
Resources:
  Queue: {Type: AWS::SQS::Queue, Count: !Ref Size}
  Api:
    Type: AWS::ApiGateway::RestApi
    Properties: {Body: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: api.yaml}}}}
"""
LISTED = "Transform: CountMacro\nResources: {Topic: {Type: AWS::SNS::Topic, ForEach: !Ref N}}"


@pytest.fixture
def teams(project):
    files = {"template.yaml": ROOT, "parts/team.yaml": TEAM, "parts/inner.yaml": INNER, "parts/api.yaml": "paths: {}"}
    for name, text in (files | {"src/red/app.py": "", "src/blue/app.py": ""}).items():
        project.write(name, text)
    return project


def build_command(message):
    return shlex.split(message.partition("Run: count-macro sam ")[2])


def test_each_nested_copy_gets_a_template_of_its_own_at_any_depth(teams):
    teams.run("build", "--parameter-overrides", "Size=2")
    for team in ("red", "blue"):
        child = teams.template(f"Team{team.title()}")
        assert child["Resources"]["Fn"]["Properties"]["CodeUri"] == f"../../src/{team}"
        assert child["Resources"]["Fn"]["Metadata"]["ContextPath"] == str(teams.folder / "make")
        assert child["Parameters"]["Code"]["AllowedValues"] == [f"../src/{team}"]
        assert child["Transform"] == ["AWS::Serverless-2016-10-31"]
        assert teams.names(f"Team{team.title()}", "Inner") == ["Queue1", "Queue2", "Api"]


def test_it_writes_only_under_aws_sam_and_says_where_each_file_is_from(teams):
    before = {path: path.read_bytes() for path in teams.folder.rglob("*") if path.is_file()}
    teams.run("validate")
    after = {path: path.read_bytes() for path in teams.folder.rglob("*") if path.is_file()}
    written = {path: after.pop(path) for path in teams.folder.glob(".aws-sam/count-macro/*")}
    assert after == before
    firsts = {text.decode().splitlines()[0] for text in written.values()}
    sources = ("template.yaml", "parts/team.yaml", "parts/inner.yaml")
    assert firsts == {f"# Do not edit: count-macro sam wrote this from {name}" for name in sources}


def test_the_files_of_a_copy_that_is_gone_are_removed_and_those_of_another_source_stay(teams):
    teams.write("other.yaml", ROOT)
    teams.run("validate", "-t", "other.yaml")
    teams.run("build")
    teams.run("build", "--parameter-overrides", "Teams=red")
    assert {path.name for path in teams.folder.glob(".aws-sam/count-macro/*Blue.yaml")} == {"other.TeamBlue.yaml"}


def test_a_child_whose_loops_need_the_deployment_is_left_for_the_macro(teams):
    teams.write("template.yaml", ROOT.replace("Size: !Ref Size", "Size: !GetAtt Topic.TopicName"))
    message = teams.run("build")
    assert "parts/team.yaml:10" in message
    assert "left for the macro: its loops need Size, which is not known before deployment" in message
    assert teams.template("TeamRed")["Resources"]["Inner"]["Properties"]["Location"] == "../../parts/inner.yaml"
    teams.write("parts/api.yaml", "paths: {/a: {}}")
    assert "parts/api.yaml changed" in teams.stops("deploy")


def test_a_fault_in_a_child_stops_at_its_line(teams):
    teams.write("parts/inner.yaml", INNER.replace("!Ref Size", "!Ref Sise"))
    assert "parts/inner.yaml:4" in teams.stops("build")


def test_an_ssm_value_that_no_loop_needs_is_not_looked_up(teams):
    ssm = '  Size: {Type: "AWS::SSM::Parameter::Value<String>", Default: /size}'
    teams.write("template.yaml", ROOT.replace("  Size: {Type: Number, Default: 1}", ssm))
    assert "left for the macro" in teams.run("build")


@pytest.mark.parametrize("option", [["build", "--base-dir"], ["sync", "-s"], ["local", "invoke", "-v"]])
def test_code_starts_from_the_base_folder_if_there_is_one(project, option):
    function = "{Type: AWS::Serverless::Function, ForEach: [a], Properties: {Runtime: python3.13, Handler: a.b%s}}"
    resources = f"Own: {function % ', CodeUri: src'}, Bare: {function % ''}"
    project.write("template.yaml", f"Transform: [CountMacro, AWS::Serverless-2016-10-31]\nResources: {{{resources}}}")
    project.run(*option, "elsewhere")
    assert [each["Properties"]["CodeUri"] for each in project.template()["Resources"].values()] == ["src", "."]


@pytest.mark.parametrize("arguments", [["deploy"], ["package"], ["local", "invoke", "Fn"]])
def test_a_fresh_build_is_left_for_sam_to_find(teams, arguments):
    teams.run("build")
    teams.run(*arguments)
    assert teams.arguments == arguments


@pytest.mark.parametrize("name", ["template.yaml", "parts/team.yaml", "parts/inner.yaml", "parts/api.yaml"])
@pytest.mark.parametrize("arguments", [["deploy"], ["local", "invoke", "-t", ".aws-sam/build/template.yaml"]])
def test_a_build_is_refused_once_an_input_changes(teams, name, arguments):
    teams.run("build")
    teams.write(name, (teams.folder / name).read_text() + "\nDescription: new\n")
    message = teams.stops(*arguments)
    assert f"The build is out of date: {name} changed" in message
    teams.run(*build_command(message))
    teams.run(*arguments)


@pytest.mark.parametrize("value", ["Size=3", "Teams=blue", 'Teams="red, blue, it\'s"'])
def test_a_build_is_refused_for_other_values_and_its_command_mends_that(teams, value):
    teams.run("build")
    message = teams.stops("deploy", "--parameter-overrides", value)
    assert f"this command has {value.replace(chr(34), '')}" in message
    teams.run(*build_command(message))
    teams.run("deploy", "--parameter-overrides", value)


def test_the_build_command_holds_a_long_value_whole(project):
    project.write("template.yaml", "Parameters: {N: {Type: CommaDelimitedList, Default: a}}\n" + LISTED)
    value = "N=" + ",".join(f"tenant{number}" for number in range(300))
    project.run("build")
    assert build_command(project.stops("deploy", "--parameter-overrides", value))[-1] == value


def test_a_published_application_is_passed_on_in_silence(project):
    location = "{ApplicationId: arn:aws:serverlessrepo:us-east-1:1:applications/a, SemanticVersion: 1.0.0}"
    application = f"{{Type: AWS::Serverless::Application, Count: 2, Properties: {{Location: {location}}}}}"
    transform = "Transform: [CountMacro, AWS::Serverless-2016-10-31]"
    project.write("template.yaml", f"{transform}\nResources: {{App: {application}}}")
    assert (project.run("build"), project.names()) == ("", ["App1", "App2"])


def test_a_value_that_shapes_nothing_may_differ_from_the_build(topics):
    topics.run("build")
    topics.run("deploy", "--parameter-overrides", "Label=y")


def test_only_a_command_that_deploys_nothing_takes_the_values_of_the_build(topics):
    topics.run("build", "--parameter-overrides", "Size=3")
    topics.run("local", "invoke")
    topics.run("package")
    assert "made with Size=3, and this command has Size=2" in topics.stops("deploy")


def test_a_build_in_another_folder_is_checked_too(topics):
    topics.run("build", "--build-dir", "out")
    message = topics.stops("deploy", "-t", "out/template.yaml", "--parameter-overrides", "Size=3")
    assert build_command(message) == ["build", "--build-dir", "out", "--parameter-overrides", "Size=3"]


@pytest.mark.parametrize("spoiled", ["template.yaml", "count-macro.json"])
def test_a_build_by_something_else_is_refused(topics, spoiled):
    topics.run("build")
    topics.write(f".aws-sam/build/{spoiled}", "[]")
    assert build_command(topics.stops("deploy")) == ["build"]


def test_a_build_that_failed_is_refused(topics):
    topics.sam_does("sys.exit(1)")
    topics.run("build", code=1)
    assert "not a build that count-macro sam made" in topics.stops("deploy")


def test_no_noecho_value_is_written_or_shown(teams):
    """`Token` is NoEcho only in the child."""
    declared = "Parameters:\n  Password: {Type: String, NoEcho: true}\n  Token: {Type: String}\n"
    passed = "Password: !Ref Password, Token: !Ref Token, Size: !Ref Size"
    teams.write("template.yaml", ROOT.replace("Parameters:\n", declared, 1).replace("Size: !Ref Size", passed))
    hidden = "Parameters: {Password: {Type: String}, Token: {Type: String, NoEcho: true}, "
    teams.write("parts/team.yaml", TEAM.replace("Parameters: {", hidden, 1))
    values = ["--parameter-overrides", "Password=hunter1", "Token=hunter2"]
    shown = teams.run("build", *values) + teams.stops("deploy", *values, "Size=2")
    assert "Size=2" in shown
    assert "hunter" not in shown + "".join(path.read_text() for path in teams.folder.glob(".aws-sam/*/*"))


def test_a_data_file_makes_the_copies_and_is_part_of_the_build(project):
    template = """\
        Transform: CountMacro
        Parameters: {Stage: {Type: String, Default: dev}}
        Resources:
          Queue:
            Type: AWS::SQS::Queue
            ForEach:
              In: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: !Sub "${Stage}.yaml"}}}
        """
    project.write("template.yaml", template)
    project.write("dev.yaml", "orders: {}")
    project.write("prod.yaml", "orders: {}\nmail: {}")
    project.run("build")
    assert project.names() == ["QueueOrders"]
    assert "this command has Stage=prod" in project.stops("deploy", "--parameter-overrides", "Stage=prod")
    project.write("dev.yaml", "mail: {}")
    assert "dev.yaml changed" in project.stops("deploy")


def test_a_nested_template_in_s3_stays_there_though_it_has_a_local_copy(teams):
    url = "https://templates.s3.amazonaws.com/team.yaml"
    teams.write("template.yaml", ROOT.replace("parts/team.yaml", url))
    teams.write("count-macro.toml", '[folders]\n"https://templates.s3.amazonaws.com/" = "parts"')
    assert teams.run("build") == ""
    assert teams.template()["Resources"]["TeamRed"]["Properties"]["TemplateURL"] == url


@pytest.mark.parametrize(
    ("location", "body"),
    [
        ("api.yaml", {"Fn::Transform": {"Name": "AWS::Include", "Parameters": {"Location": "../../api.yaml"}}}),
        ("file://api.yaml", {"paths": {}}),
        ('!Sub "${Name}.yaml"', {"paths": {}}),
    ],
)
def test_an_include_that_no_loop_needs_is_written_in_only_if_sam_would_not_upload_it(project, location, body):
    declared = "Parameters: {Name: {Type: String, Default: api}, Size: {Type: Number, Default: 1}}"
    project.write("template.yaml", INNER.replace("api.yaml", location).replace(INNER.splitlines()[1], declared))
    project.write("api.yaml", "paths: {}")
    project.run("build")
    assert project.template()["Resources"]["Api"]["Properties"]["Body"] == body


def test_a_stack_that_is_switched_off_is_expanded_if_it_can_be(teams):
    switched_off = ROOT.replace("    ForEach:", "    Condition: Never\n    ForEach:")
    teams.write("template.yaml", switched_off + "Conditions: {Never: !Equals [a, b]}\n")
    teams.run("build")
    assert teams.template()["Resources"]["TeamRed"]["Condition"] == "Never"
    assert teams.names("TeamRed", "Inner") == ["Queue1", "Api"]
    assert teams.run("build", "--parameter-overrides", "Size=-1") == ""
    assert teams.names("TeamRed", "Inner") == ["Queue", "Api"]


def test_a_value_that_the_stack_shows_with_a_question_mark_is_asked_for(topics, monkeypatch):
    stack = {"StackStatus": "CREATE_COMPLETE", "Parameters": [{"ParameterKey": "Size", "ParameterValue": "?"}]}
    monkeypatch.setattr("count_macro.aws.stacks.describe_stack", lambda aws, name: stack)
    message = topics.stops("deploy", "--stack-name", "web", "--region", "eu-west-1")
    assert "shows a ? in it" in message
    assert "--parameter-overrides Size=VALUE" in message

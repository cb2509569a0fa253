"""AWS::Include is resolved before the macro, by CloudFormation's rules, and a fault is reported in its own file."""

import json
import subprocess

import pytest
import yaml

from count_macro.documents.revision import Revision
from count_macro.inputs.loader import Inputs
from tests.support.command_line import COMMAND, invoke, write
from tests.support.repository import commit

QUEUES = "mail: {Delay: 0}\norders: {Delay: 5}\n"


def include(location):
    return {"Fn::Transform": {"Name": "AWS::Include", "Parameters": {"Location": location}}}


def looped(location="queues.yaml", **sections):
    properties = {"DelaySeconds": {"Ref": "Each.Delay"}}
    queue = {"Type": "AWS::SQS::Queue", "ForEach": {"In": include(location)}, "Properties": properties}
    return {"Transform": "CountMacro", "Resources": {"Queue": queue}, **sections}


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        write(tmp_path, name, content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))

    save("queues.yaml", QUEUES)
    return save


def expand(*options, template="t.yaml"):
    result = invoke("expand", template, "--format", "json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def findings(command, code=1):
    result = invoke(command, "t.yaml", "--format", "json")
    assert result.exit_code == code, result.output
    return json.loads(result.stdout if command == "check" else result.stderr)["diagnostics"]


@pytest.mark.parametrize(
    "data",
    [QUEUES, "\ufeff---\r\n" + QUEUES.replace("\n", "\r\n"), json.dumps(yaml.safe_load(QUEUES), indent="\t")],
    ids=["clean", "windows", "json"],
)
@pytest.mark.parametrize("location", ["data/a b.yaml", "./data/a b.yaml", "file://data/a%20b.yaml"])
def test_records_come_from_beside_the_template(save, data, location):
    save("infra/data/a b.yaml", data)
    save("infra/t.yaml", looped(location))
    resources = expand(template="infra/t.yaml")["Resources"]
    assert {name: body["Properties"]["DelaySeconds"] for name, body in resources.items()} == {
        "QueueMail": 0,
        "QueueOrders": 5,
    }


def test_the_files_keys_join_the_mapping_and_win(save):
    template = looped()
    template["Resources"]["Queue"]["ForEach"]["In"] |= {"orders": {"Delay": 9}, "own": {"Delay": 1}}
    save("t.yaml", template)
    resources = expand()["Resources"]
    assert list(resources) == ["QueueMail", "QueueOrders", "QueueOwn"]
    assert resources["QueueOrders"]["Properties"] == {"DelaySeconds": 5}


def test_a_parameter_that_picks_the_file_is_pinned(save):
    save("prod.yaml", "big: {Delay: 1}")
    save("t.yaml", looped({"Fn::Sub": "${Stage}.yaml"}, Parameters={"Stage": {"Type": "String"}}))
    result = expand("-p", "Stage=prod")
    assert list(result["Resources"]) == ["QueueBig"] and result["Parameters"]["Stage"]["AllowedValues"] == ["prod"]
    assert "Stage has no value" in findings("expand")[-1]["cause"]


def test_expand_inlines_only_what_the_macro_reads_or_changes(save):
    files = {
        "api.yaml": {"openapi": "3.0.1", "paths": {}},
        "sizes.yaml": {"Sizes": {"all": {"Topics": 2}}},
        "loops.yaml": {"Topic": {"Type": "AWS::SNS::Topic", "Count": {"Fn::FindInMap": ["Sizes", "all", "Topics"]}}},
        "name.yaml": {"Name": "api-${Each}"},
    }
    for name, tree in files.items():
        save(name, tree)
    api = {"Type": "AWS::ApiGateway::RestApi", "Count": 1, "Properties": {"Body": include("api.yaml")}}
    api["Properties"] |= include("name.yaml")
    resources = {"Api": api, **include("loops.yaml")}
    save("t.yaml", {"Transform": "CountMacro", "Mappings": include("sizes.yaml"), "Resources": resources})
    assert invoke("expand", "t.yaml", "-o", "build/t.json").exit_code == 0
    with open("build/t.json") as stream:
        result = json.load(stream)
    assert result["Mappings"] == files["sizes.yaml"] and list(result["Resources"]) == ["Api1", "Topic1", "Topic2"]
    assert result["Resources"]["Api1"]["Properties"] == {"Body": include("../api.yaml"), "Name": "api-1"}


def test_expand_does_not_overwrite_a_data_file(save, tmp_path):
    save("t.yaml", looped())
    assert invoke("expand", "t.yaml", "-o", "queues.yaml").exit_code == 2
    assert (tmp_path / "queues.yaml").read_text() == QUEUES


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [
        ("- mail", 1, "must be a mapping"),
        ("mail: {}\norders: {Delay: !Ref D}", 2, "short tags"),
        ("mail: {}\n" + yaml.safe_dump(include("other.yaml")), 2, "cannot include another"),
        ("mail: {}\nmail: {}", 2, "again on line 2"),
        ("mail: {}\n\torders: {}", 2, "not valid YAML"),
        ("# none yet", 1, "empty"),
    ],
)
def test_a_file_that_cloudformation_would_refuse_is_refused_at_its_line(save, data, line, words):
    save("queues.yaml", data)
    save("t.yaml", looped())
    [found] = findings("expand")
    assert (found["file"], found["line"]) == ("queues.yaml", line) and words in found["cause"]


def test_a_record_that_lacks_a_field_is_reported_at_its_row_with_the_place_that_reads_it(save):
    save("queues.yaml", QUEUES + "audit: {}")
    save("t.yaml", looped())
    [found] = findings("expand")
    assert (found["file"], found["line"], found["path"][:3]) == ("queues.yaml", 3, ["Resources", "Queue", "Properties"])


def test_a_missing_file_is_reported_at_its_location(save):
    save("t.yaml", looped("lost.yaml"))
    [found] = findings("expand")
    assert (found["file"], found["path"][-1]) == ("t.yaml", "Location") and "no file lost.yaml" in found["cause"]


def test_a_propertys_file_that_a_build_may_make_only_warns(save):
    api = {"Type": "AWS::ApiGateway::RestApi", "Properties": {"Body": include("api.yaml")}}
    save("t.yaml", {"Transform": "CountMacro", "Resources": {"Api": api}})
    [found] = findings("expand", code=0)
    assert "no file api.yaml" in found["cause"]


def test_parameters_cannot_be_included(save):
    save("t.yaml", looped(Parameters=include("queues.yaml")))
    assert "includes no parameters" in findings("expand")[0]["cause"]


def test_findings_on_included_resources_are_in_their_file(save, tmp_path):
    save("more.yaml", "Queue:\n  Type: AWS::SQS::Queue\n  Count: 2\n  Properties:\n    Dealy: 5\n")
    save("t.yaml", {"Transform": "CountMacro", "Resources": include("more.yaml")})
    [found] = findings("check")
    assert (found["file"], found["line"], found["source"]) == ("more.yaml", 5, "    Dealy: 5")
    linted = subprocess.run([COMMAND.with_name("count-macro-lint"), "t.yaml"], capture_output=True, text=True)
    assert "E3002" in linted.stdout and "\nmore.yaml:5:5" in linted.stdout
    save("more.yaml", "Queue:\n  Type: AWS::SQS::Queue\n  Count: many\n")
    assert [(each["file"], each["line"]) for each in findings("expand")] == [("more.yaml", 3)]


def test_an_alias_warns_since_nothing_expands_it_on_the_way(save):
    save("queues.yaml", "mail: &same {Delay: 0}\norders: *same")
    save("t.yaml", looped())
    [found] = findings("expand", code=0)
    assert (found["file"], found["line"], found["severity"]) == ("queues.yaml", 2, "warning")


def test_a_file_in_s3_is_an_error_only_if_a_loop_needs_it(save):
    save("t.yaml", looped("s3://assets/data/queues.yaml"))
    [error] = findings("expand")
    assert "not a local file" in error["cause"] and '"s3://assets/data/" = "."' in error["fix"]
    save("count-macro.toml", '[folders]\n"s3://assets/data/" = "."')
    assert list(expand()["Resources"]) == ["QueueMail", "QueueOrders"]
    api = {"Type": "AWS::ApiGateway::RestApi", "Properties": {"Body": include("s3://other/api.yaml")}}
    save("t.yaml", {"Transform": "CountMacro", "Resources": {"Api": api}})
    assert invoke("expand", "t.yaml").stderr == "" and expand()["Resources"] == {"Api": api}


def test_a_default_does_not_stand_in_for_an_entry_of_a_file_that_is_not_read(save):
    queue = {"Type": "AWS::SQS::Queue", "Count": {"Fn::FindInMap": ["Sizes", "prod", "N", {"DefaultValue": 1}]}}
    mappings = {"Sizes": {"dev": {"N": 1}, **include("s3://assets/sizes.yaml")}}
    save("t.yaml", {"Transform": "CountMacro", "Mappings": mappings, "Resources": {"Queue": queue}})
    assert [each["severity"] for each in findings("expand")] == ["warning", "error"]


@pytest.mark.parametrize("written", [{}, {"Owner": "web"}])
def test_defaults_do_not_stand_in_for_the_fields_of_a_file_that_is_not_read(save, written):
    loop = {"In": {"Fn::FindInMap": ["Queues"]}, "Defaults": {"Live": False}, "Where": {"Ref": "Each.Live"}}
    resources = {"Topic": {"Type": "AWS::SNS::Topic"}, "Queue": {"Type": "AWS::SQS::Queue", "ForEach": loop}}
    mappings = {"Queues": {"mail": written | include("s3://assets/mail.yaml")}}
    save("t.yaml", {"Transform": "CountMacro", "Mappings": mappings, "Resources": resources})
    assert [each["severity"] for each in findings("expand")] == ["warning", "error"]


@pytest.mark.parametrize("location", ["s3://assets/body.yaml", "missing.yaml"])
def test_expand_warns_once_of_a_part_of_a_loop_that_it_cannot_read(save, location):
    queue = {"Type": "AWS::SQS::Queue", "Count": 2, "Properties": include(location)}
    save("t.yaml", {"Transform": "CountMacro", "Resources": {"Queue": queue}})
    [warning] = findings("expand", code=0)
    assert "not read" in warning["cause"]


def test_a_nested_template_reads_its_own_data(save):
    stack = {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": "stacks/child.yaml"}}
    for folder, data in (("old", QUEUES), ("new", "mail: {Delay: 0}")):
        save(f"{folder}/t.yaml", {"Resources": {"Child": stack}})
        save(f"{folder}/stacks/child.yaml", looped())
        save(f"{folder}/stacks/queues.yaml", data)
    result = invoke("plan", "new/t.yaml", "--from", "old/t.yaml")
    assert result.exit_code == 3 and "Child/QueueOrders" in result.stdout


def test_a_revision_has_its_own_data_and_may_lack_a_file_that_no_loop_needs(save, tmp_path):
    save("t.yaml", looped(Metadata=include("generated.yaml")))
    commit(tmp_path, {})
    save("queues.yaml", "other: {Delay: 1}")
    expanded = Inputs(files=Revision.open("HEAD", ".")).load("t.yaml").expand()
    assert list(expanded.expansion.template["Resources"]) == ["QueueMail", "QueueOrders"]
    assert "HEAD:generated.yaml" in expanded.document.unread[0].cause


def test_fold_leaves_an_include_as_written(save, tmp_path):
    properties = {"DelaySeconds": 5, "VisibilityTimeout": 60, "MessageRetentionPeriod": 600}
    queues = {f"Queue{n}": {"Type": "AWS::SQS::Queue", "Properties": dict(properties)} for n in (1, 2, 3, 4)}
    api = {"Type": "AWS::ApiGateway::RestApi", "Properties": {"Body": include("queues.yaml")}}
    save("t.yaml", {"Resources": {**queues, "Api": api}})
    assert invoke("fold", "t.yaml", "--write").exit_code == 0
    folded = yaml.safe_load((tmp_path / "t.yaml").read_text())["Resources"]
    assert folded["Api"] == api and len(folded) == 2

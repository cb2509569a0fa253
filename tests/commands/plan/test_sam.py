"""`plan` compares what SAM's translator makes of a template."""

import json
import subprocess
import sys

import pytest

from tests.support.command_line import actions, invoke, plan, run, write

MAY = "may be replaced"
HEAD = """\
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Parameters:
  Open: {Type: String}
  Env: {Type: String, Default: prod}
Globals:
  Function: {Runtime: python3.13, Handler: app.handler}
Resources:
  Queue: {Type: AWS::SQS::Queue}
"""
SWAGGER = "DefinitionBody: {swagger: '2.0', paths: {}}"
INCLUDED = "DefinitionBody: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: api.yaml}}}"
GET = "Events: {Get: {Type: Api, Properties: {Path: /a, Method: get}}}"


def one(kind, properties, attributes=""):
    return f"{HEAD}  It: {{Type: AWS::Serverless::{kind}, {attributes} Properties: {{{properties}}}}}\n"


def job(properties):
    return f"Events: {{Job: {{Type: SQS, Properties: {{{properties}}}}}}}"


def row(data, name):
    return next(resource for resource in data["resources"] if resource["name"] == name)


@pytest.mark.parametrize(
    ("kind", "old", "new", "expected"),
    [
        ("Function", "CodeUri: a", "CodeUri: b", {"It": "changed"}),
        ("Function", "", "CodeUri: .", {}),
        ("Function", "CodeUri: s3://bucket/hash", "CodeUri: src/", {"It": "changed"}),
        ("Function", "FunctionName: a", "FunctionName: b", {"It": "replaced"}),
        ("Function", "", job("Queue: a"), {"ItJob": "added", "ItRole": "changed"}),
        ("Function", job("Queue: a"), "", {"ItJob": "removed", "ItRole": "changed"}),
        ("Function", job("Queue: a"), job("Queue: b"), {"ItJob": "replaced"}),
        ("Function", job("Queue: a"), job("Queue: a, BatchSize: 5"), {"ItJob": "changed"}),
        ("Function", "", "Role: a", {"It": "changed", "ItRole": "removed"}),
        ("Function", "", "Policies: [AmazonS3ReadOnlyAccess, SQSPollerPolicy: {QueueName: a}]", {"ItRole": "changed"}),
        ("Function", "AutoPublishAlias: a", "AutoPublishAlias: b", {"ItAliasa": "removed", "ItAliasb": "added"}),
        ("Function", "AutoPublishAlias: !Ref Env", "AutoPublishAlias: prod", {}),
        ("SimpleTable", "", "PrimaryKey: {Name: b, Type: String}", {"It": "replaced"}),
        ("SimpleTable", "TableName: a", "TableName: b", {"It": "replaced"}),
        ("Api", f"StageName: a, {SWAGGER}", f"StageName: a, TracingEnabled: true, {SWAGGER}", {"ItaStage": "changed"}),
        ("Api", f"StageName: a, {SWAGGER}", f"StageName: b, {SWAGGER}", {"ItaStage": "removed", "ItbStage": "added"}),
        ("StateMachine", "DefinitionUri: a.json", "DefinitionUri: b.json", {"It": "changed"}),
    ],
)
def test_what_sam_makes_is_compared(tmp_path, kind, old, new, expected):
    assert actions(plan(tmp_path, one(kind, old), one(kind, new))) == expected


def test_an_image_function_needs_no_build(tmp_path):
    old = one("Function", "PackageType: Image, Timeout: 3").replace("Runtime: python3.13, Handler: app.handler", "")
    assert actions(plan(tmp_path, old, old.replace("Timeout: 3", "Timeout: 4"))) == {"It": "changed"}


def test_globals_count_as_properties(tmp_path):
    old = one("Function", "").replace("Runtime:", "Timeout: 3, Runtime:")
    assert actions(plan(tmp_path, old, one("Function", "Timeout: 3"))) == {}
    assert actions(plan(tmp_path, old, old.replace("Timeout: 3", "Timeout: 4"))) == {"It": "changed"}


def test_a_table_may_leave_sam_and_stay(tmp_path):
    plain = """\
  It:
    Type: AWS::DynamoDB::Table
    Properties:
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      BillingMode: PAY_PER_REQUEST
"""
    assert actions(plan(tmp_path, one("SimpleTable", ""), HEAD + plain)) == {}


@pytest.mark.parametrize("domain", ["", "Domain: {DomainName: b.example.com, CertificateArn: c}"])
def test_the_implicit_api_can_lose_its_domain(tmp_path, domain):
    template = one("Function", GET).replace("Globals:", "Globals:\n  Api: {DOMAIN}")
    old = template.replace("DOMAIN", "Domain: {DomainName: a.example.com, CertificateArn: c}")
    data = plan(tmp_path, old, template.replace("DOMAIN", domain))
    assert "AWS::ApiGateway::DomainName" in {each["type"] for each in data["resources"] if each["action"] == "removed"}


def test_one_more_copy_adds_what_sam_makes_for_it_under_its_loop(tmp_path):
    old = one("Function", GET.replace("/a", "'/p${Each}'"), "Count: 9,")
    data = plan(tmp_path, old, old.replace("Count: 9", "Count: 10"))
    added = {each["name"]: each["keys"] for each in data["resources"] if each["action"] == "added"}
    assert added == {name: ["10"] for name in ("It10", "It10Role", "It10GetPermissionProd")}
    assert actions(data)["ServerlessRestApiDeployment"] == "changed"
    assert not data["destructive"]


def test_a_new_version_is_a_change_that_reaches_what_names_it(tmp_path):
    old = one("Function", "CodeUri: a, AutoPublishAlias: live")
    old += "  ByAlias: {Type: AWS::Lambda::Permission, Properties: {FunctionName: !Ref It.Alias}}\n"
    expected = dict.fromkeys(["It", "ItVersion", "ItAliaslive"], "changed")
    assert actions(plan(tmp_path, old, old.replace("CodeUri: a", "CodeUri: b"))) == expected
    old = old.replace("It.Alias", "It.Version")
    assert actions(plan(tmp_path, old, old.replace("CodeUri: a", "CodeUri: b"))) == expected | {"ByAlias": "replaced"}


@pytest.mark.parametrize(("policy", "words"), [("Retain", "is retained"), ("Delete", "is then deleted")])
def test_a_new_layer_version_is_a_change_and_says_what_becomes_of_the_old(tmp_path, policy, words):
    old = one("LayerVersion", f"ContentUri: a, RetentionPolicy: {policy}")
    old += "  Fn: {Type: AWS::Serverless::Function, DependsOn: It, Properties: {Layers: [!Ref It]}}\n"
    data = plan(tmp_path, old, old.replace("ContentUri: a", "ContentUri: b"))
    assert actions(data) == {"It": "changed", "Fn": "changed"}
    assert words in row(data, "It")["reason"]


def test_a_version_that_is_no_longer_published_is_removed(tmp_path):
    data = plan(tmp_path, one("Function", "AutoPublishAlias: live"), one("Function", ""))
    assert actions(data) == {"ItVersion": "removed", "ItAliaslive": "removed"}


def test_a_version_that_is_written_by_hand_is_not_paired_by_its_name(tmp_path):
    old = one("Function", "") + "  ItVersion1: {Type: AWS::Lambda::Version, Properties: {FunctionName: !Ref It}}\n"
    assert actions(plan(tmp_path, old, old.replace("Version1", "Version2")))["ItVersion1"] == "removed"


def test_a_connector_on_a_plain_resource_is_translated(tmp_path):
    new = one("Function", "")
    connector = "{Use: {Properties: {Destination: {Id: It}, Permissions: [Write]}}}"
    old = new + f"  Topic: {{Type: AWS::SNS::Topic, Connectors: {connector}}}\n"
    data = plan(tmp_path, old, new + "  Topic: {Type: AWS::SNS::Topic}\n")
    assert actions(data) == {"TopicUseWriteLambdaPermission": "removed"}


@pytest.mark.parametrize("no_echo", ["false", "true"])
def test_an_alias_named_by_an_unknown_or_hidden_value(tmp_path, no_echo):
    template = one("Function", "AutoPublishAlias: !Ref Open").replace("String}", f"String, NoEcho: {no_echo}}}", 1)
    assert actions(plan(tmp_path, template, template)) == {}
    data = plan(tmp_path, template, template, "--from-parameter", "Open=hunter1", "-p", "Open=hunter2")
    assert sorted(actions(data).values()) == ["added", "removed"]
    assert ("hunter" in json.dumps(data)) == (no_echo == "false")


def test_language_extensions_go_before_sam(tmp_path):
    old = one("Function", "CodeUri: !Sub 's3://bucket/${Env}', AutoPublishAlias: !Sub 'a${Env}'")
    old = old.replace("CountMacro,", "CountMacro, AWS::LanguageExtensions,")
    found = actions(plan(tmp_path, old, old, "--from-parameter", "Env=test"))
    assert (found["ItAliasatest"], found["ItAliasaprod"], found["It"]) == ("removed", "added", "changed")


def test_an_api_whose_definition_is_included(tmp_path):
    old = one("Api", f"StageName: a, Cors: \"'*'\", {INCLUDED}")
    assert actions(plan(tmp_path, old, old.replace("Cors:", "TracingEnabled: true, Cors:"))) == {"ItaStage": "changed"}
    assert actions(plan(tmp_path, old, old.replace("api.yaml", "other.yaml")))["It"] == "changed"


def test_what_another_macro_may_mend_is_compared_as_written(tmp_path):
    old = one("Function", "Theirs: 1").replace("CountMacro,", "CountMacro, Theirs,")
    assert actions(plan(tmp_path, old, old)) == {}
    assert actions(plan(tmp_path, old, old.replace("Theirs: 1", "Theirs: 2"))) == {"It": MAY, "Queue": MAY}
    assert actions(plan(tmp_path, old, old.replace("3.13", "3.12")))["It"] == MAY


def test_a_published_application_is_not_fetched(tmp_path):
    old = one("Application", "Location: {ApplicationId: 'arn:aws:serverlessrepo:::a', SemanticVersion: 1.0.0}")
    assert actions(plan(tmp_path, old, old)) == {}
    assert actions(plan(tmp_path, old, old.replace("1.0.0", "2.0.0"))) == {"It": MAY}


@pytest.mark.parametrize(
    ("fault", "line", "words"),
    [
        ("      Invented: 1", 14, "property Invented not defined"),
        ("      Events:\n        Get: {Type: Api, Properties: {Path: /a}}", 15, "Event with id [Get]"),
        ("      Events: {Get: 5}", 14, "SAM refuses"),
    ],
)
def test_a_refusal_is_shown_once_at_its_line(tmp_path, fault, line, words):
    new = (
        f"{HEAD}  It:\n    Type: AWS::Serverless::Function\n    Count: 3\n    Properties:\n      Timeout: 1\n{fault}\n"
    )
    result = run("plan", write(tmp_path, "new.yaml", new), "--from", write(tmp_path, "old.yaml", HEAD))
    assert (result.returncode, result.stdout, result.stderr.count("error")) == (1, "", 1)
    assert f"new.yaml:{line}:" in result.stderr
    assert words in result.stderr


def test_a_refusal_of_globals_is_shown_there(tmp_path):
    new = write(tmp_path, "new.yaml", one("Function", "").replace("Runtime:", "Invented: 1, Runtime:"))
    assert "new.yaml:5:" in invoke("plan", new, "--from", write(tmp_path, "old.yaml", HEAD)).stderr


@pytest.mark.parametrize(("count", "code"), [(249, 0), (250, 1)])
def test_what_sam_makes_counts_toward_the_limit(tmp_path, count, code):
    new = write(tmp_path, "new.yaml", one("Function", "", f"Count: {count},"))
    result = invoke("plan", new, "--from", write(tmp_path, "old.yaml", HEAD))
    assert (result.exit_code, "501 resources" in result.stderr) == (code, bool(code))


WATCHED = """
import sys
from count_macro.cli.main import main
def refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.getaddr")) or (event == "open" and "keys-file" in str(arguments[0])):
        print("touched", event)
sys.addaudithook(refuse)
main(sys.argv[1:], standalone_mode=False)
print("translator", "samtranslator" in sys.modules)
"""


@pytest.mark.parametrize("is_sam", [False, True])
def test_the_translator_is_imported_only_for_sam_and_stays_offline(tmp_path, monkeypatch, is_sam):
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(write(tmp_path, "keys-file", "")))
    published = (
        "  App: {Type: AWS::Serverless::Application, Properties: {Location: {ApplicationId: a, SemanticVersion: b}}}"
    )
    path = write(tmp_path, "t.yaml", one("Function", f"Policies: [Unheard], {GET}") + published if is_sam else HEAD)
    command = [sys.executable, "-c", WATCHED, "plan", path, "--from", path, "--region", "cn-north-1"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert f"translator {is_sam}" in printed
    assert "touched" not in printed


@pytest.mark.parametrize(("attributes", "action"), [("", "changed"), ("UpdateReplacePolicy: Delete,", MAY)])
def test_a_state_machines_next_version_is_no_loss_while_the_old_one_is_retained(tmp_path, attributes, action):
    old = one("StateMachine", "AutoPublishAlias: live, Role: r, Definition: {Comment: first}", attributes)
    data = plan(tmp_path, old, old.replace("first", "second"))
    assert actions(data) == {"It": "changed", "ItVersion": action, "ItAliaslive": "changed"}

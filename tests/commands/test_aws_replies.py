"""What moto never does, with botocore's Stubber, which checks each request and reply against AWS's models."""

import json
from datetime import UTC, datetime

import boto3
import pytest
from botocore.stub import Stubber

from count_macro.aws.client import Aws, AwsError
from tests.support.command_line import actions, invoke, write

NOW = datetime(2026, 1, 1, tzinfo=UTC)
STACK_ID = "arn:aws:cloudformation:eu-west-1:123456789012:stack/web/1"
TOPIC = {"Type": "AWS::SNS::Topic"}
SIMPLE_TABLE = {
    "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
    "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
    "BillingMode": "PAY_PER_REQUEST",
}


@pytest.fixture(scope="module")
def clients():
    session = boto3.Session(region_name="eu-west-1")
    return {service: session.client(service) for service in ("cloudformation", "ssm", "sts")}


@pytest.fixture
def stubs(clients, monkeypatch):
    stubbers = {service: Stubber(client) for service, client in clients.items()}
    for stubber in stubbers.values():
        stubber.activate()
    monkeypatch.setattr(Aws, "client", lambda _, service: stubbers[service].client)
    monkeypatch.setattr("count_macro.commands.doctor.change_sets._POLL_SECONDS", 0)
    monkeypatch.setattr("count_macro.commands.plan.run.ask_deployed_function", lambda *_: "")
    yield stubbers
    for stubber in stubbers.values():
        stubber.deactivate()
    for stubber in stubbers.values():
        stubber.assert_no_pending_responses()


def in_ireland(*arguments):
    return invoke(*arguments, "--region", "eu-west-1")


def describe(stub, status="UPDATE_COMPLETE", **parameters):
    listed = [{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()]
    stack = {"StackId": STACK_ID, "StackName": "web", "CreationTime": NOW, "StackStatus": status, "Parameters": listed}
    stub.add_response("describe_stacks", {"Stacks": [stack]}, {"StackName": "web"})


def plan_stack(stubs, folder, processed, original, new, **parameters):
    """Lists one resource on each page."""
    stub, names = stubs["cloudformation"], list(processed["Resources"])
    describe(stub, **parameters)
    for index, name in enumerate(names):
        summary = {
            "LogicalResourceId": name,
            "ResourceType": processed["Resources"][name]["Type"],
            "LastUpdatedTimestamp": NOW,
        }
        page = {"StackResourceSummaries": [summary | {"ResourceStatus": "CREATE_COMPLETE"}]}
        page |= {"NextToken": names[index + 1]} if names[index + 1 :] else {}
        stub.add_response(
            "list_stack_resources", page, {"StackName": STACK_ID} | ({"NextToken": name} if index else {})
        )
    for stage, body in (("Processed", processed), ("Original", original)):
        request = {"StackName": STACK_ID, "TemplateStage": stage}
        stub.add_response("get_template", {"TemplateBody": json.dumps(body)}, request)
    result = in_ireland("plan", write(folder, "new.json", json.dumps(new)), "--stack", "web", "--format", "json")
    return actions(json.loads(result.stdout))


def test_every_page_of_resources_is_read(stubs, tmp_path):
    new = {"Parameters": {"Key": {"Type": "String", "NoEcho": True}}, "Resources": {"First": TOPIC}}
    old = new | {"Conditions": {"On": {"Fn::Equals": [{"Ref": "Key"}, "a"]}}}
    old["Resources"] = {"First": TOPIC, "Last": TOPIC | {"Condition": "On"}}
    assert plan_stack(stubs, tmp_path, old, old, new, Key="****") == {"Last": "removed"}


def test_a_stack_that_language_extensions_rewrote(stubs, tmp_path):
    body = TOPIC | {"Properties": {"TopicName": {"Ref": "N"}, "DisplayName": {"Fn::ToJsonString": {"a": 1}}}}
    original = {"Transform": "AWS::LanguageExtensions", "Resources": {"Fn::ForEach::T": ["N", ["A"], {"T${N}": body}]}}
    done = {"Properties": {"TopicName": "A", "DisplayName": '{"a":1}'}, "Metadata": {"SamResourceId": "TA"}}
    assert plan_stack(stubs, tmp_path, {"Resources": {"TA": TOPIC | done}}, original, original) == {}


@pytest.mark.parametrize(
    ("written", "made"),
    [("AWS::SNS::Topic", "AWS::SNS::Topic"), ("AWS::Serverless::SimpleTable", "AWS::DynamoDB::Table")],
)
def test_a_count_that_the_stack_never_expanded_again(stubs, tmp_path, written, made):
    """After "Use existing template", the parameter says 1 and the stack still has its tenth copy."""
    template = {"Parameters": {"N": {"Type": "Number"}}, "Resources": {"T": {"Type": written, "Count": {"Ref": "N"}}}}
    body = {"Type": made} | ({"Properties": SIMPLE_TABLE} if made != written else {})
    processed = {"Resources": {"T1": body, "T10": body}}
    assert plan_stack(stubs, tmp_path, processed, template, template, N="1") == {"T10": "removed"}


def test_the_hash_and_the_url_that_sam_gave_on_aws_are_no_change(stubs, tmp_path):
    def template(path, version):
        api = {"StageName": "a", "DefinitionBody": {"swagger": "2.0", "paths": {path: {}}}}
        app = {"Location": {"ApplicationId": "app", "SemanticVersion": version}}
        resources = {
            "Api": {"Type": "AWS::Serverless::Api", "Properties": api},
            "App": {"Type": "AWS::Serverless::Application", "Properties": app},
        }
        return {"Transform": "AWS::Serverless-2016-10-31", "Resources": resources}

    old, api = template("/a", "1.0.0"), {"RestApiId": {"Ref": "Api"}}
    stage = api | {"StageName": "a", "DeploymentId": {"Ref": "ApiDeployment0123456789"}}
    made = {
        "Api": ("ApiGateway::RestApi", {"Body": old["Resources"]["Api"]["Properties"]["DefinitionBody"]}),
        "ApiDeployment0123456789": ("ApiGateway::Deployment", api | {"Description": "RestApi deployment id: 0123"}),
        "ApiaStage": ("ApiGateway::Stage", stage),
    }
    resources = {name: {"Type": f"AWS::{kind}", "Properties": properties} for name, (kind, properties) in made.items()}
    published = {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": "https://signed"}}
    processed = {"Resources": resources | {"App": published}}
    assert plan_stack(stubs, tmp_path, processed, old, old) == {}
    changed = dict.fromkeys(["Api", "ApiDeployment", "ApiaStage"], "changed")
    assert plan_stack(stubs, tmp_path, processed, old, template("/b", "2.0.0")) == changed | {"App": "may be replaced"}


@pytest.mark.parametrize(("version", "expected"), [("", {"A": "may be replaced"}), (":3", {})])
def test_an_ssm_reference_without_a_version_may_have_moved(stubs, tmp_path, version, expected):
    template = {"Resources": {"A": TOPIC | {"Properties": {"TopicName": f"{{{{resolve:ssm:/name{version}}}}}"}}}}
    assert plan_stack(stubs, tmp_path, template, template, template) == expected


@pytest.mark.parametrize(("code", "fix"), [("AccessDenied", "Allow the action"), ("ExpiredToken", "Sign in again")])
def test_a_refused_call_is_one_line(stubs, tmp_path, code, fix):
    stubs["cloudformation"].add_client_error("describe_stacks", code, "No.\nReally.", 403)
    result = in_ireland("plan", write(tmp_path, "new.yaml", "Resources: {A: {Type: B}}"), "--stack", "web")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "cloudformation:DescribeStacks" in result.stderr
    assert fix in result.stderr


def test_ssms_errors_for_a_missing_name_are_all_explained(stubs):
    shapes = stubs["ssm"].client.meta.service_model.operation_model("GetParameter").error_shapes
    codes = [shape.error_code for shape in shapes if shape.name.endswith("NotFound")]
    assert codes
    for code in codes:
        stubs["ssm"].add_client_error("get_parameter", code)
        with pytest.raises(AwsError, match="There is no SSM parameter /a"):
            Aws(region="eu-west-1").ssm_value("/a")


def test_a_secure_string_is_refused(stubs):
    stubs["ssm"].add_response("get_parameter", {"Parameter": {"Type": "SecureString", "Value": "x"}}, {"Name": "/a"})
    with pytest.raises(AwsError, match="SecureString"):
        Aws(region="eu-west-1").ssm_value("/a")


@pytest.fixture
def cloudformation(stubs):
    stubs["sts"].add_response("get_caller_identity", {"Account": "123456789012"})
    return stubs["cloudformation"]


def test_doctor_waits_and_names_a_stack_that_it_may_not_delete(cloudformation):
    cloudformation.add_response("create_change_set", {})
    for status in ("CREATE_PENDING", "CREATE_IN_PROGRESS"):
        cloudformation.add_response("describe_change_set", {"Status": status})
    cloudformation.add_response("describe_change_set", {"Status": "FAILED", "StatusReason": "No transform named 1::A"})
    cloudformation.add_response("delete_change_set", {})
    cloudformation.add_client_error("delete_stack", "AccessDenied")
    result = in_ireland("doctor")
    assert result.exit_code == 1
    assert "is not deployed" in result.stdout
    assert "aws cloudformation delete-stack --stack-name count-macro-doctor-" in result.stderr


def test_doctor_cleans_up_after_a_failed_call_and_tries_again(cloudformation):
    cloudformation.add_response("create_change_set", {})
    cloudformation.add_client_error("describe_change_set", "InternalFailure")
    cloudformation.add_client_error("delete_change_set", "InvalidChangeSetStatus")
    cloudformation.add_client_error("delete_stack", "InternalFailure")
    cloudformation.add_response("delete_change_set", {})
    cloudformation.add_response("delete_stack", {})
    result = in_ireland("doctor")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)


def test_doctor_does_not_blame_the_macro_for_a_denied_change_set(cloudformation):
    cloudformation.add_client_error("create_change_set", "AccessDenied", "User a is not authorized")
    result = in_ireland("doctor")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "cloudformation:CreateChangeSet" in result.stderr

"""`plan --stack` in the states of a stack that the emulator cannot reach."""

import json
from hashlib import sha256

import pytest

from count_macro.aws import client
from tests.support.command_line import actions, invoke, write
from tests.support.stand_in import ACCOUNT, serving

TOPIC, TABLE, STACK = "AWS::SNS::Topic", "AWS::DynamoDB::Table", "AWS::CloudFormation::Stack"
ONE = {"Resources": {"Feed": {"Type": TOPIC}}}


@pytest.fixture
def aws(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_PAUSES", (0, 0, 0))
    with serving() as (stand_in, url):
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
        yield stand_in


@pytest.fixture
def run(aws, tmp_path):
    def run(template, *options):
        write(tmp_path, "t.json", json.dumps(template))
        return invoke("plan", "t.json", *options, *([] if "--stack" in options else ["--stack", "web"]))

    return run


@pytest.fixture
def plan(run):
    def plan(template, *options):
        result = run(template, "--format", "json", *options)
        assert result.exit_code in (0, 3), result.stderr
        data = json.loads(result.stdout)
        assert data["destructive"] == (result.exit_code == 3)
        return data

    return plan


def failures(data):
    return [(each["resource"], each["certain"]) for each in data["failures"]]


def test_the_first_line_names_the_stack_its_account_and_its_region(aws, run):
    aws.add("web", ONE)
    assert run(ONE).stdout.startswith(f"The stack web in account {ACCOUNT}, eu-west-1")
    assert ACCOUNT in run(ONE, "--format", "markdown").stdout.split("\n\n")[1]


@pytest.mark.parametrize("transform", ["Theirs", {"Name": "AWS::Include", "Parameters": {"Location": "s3://b/gone"}}])
def test_copies_that_the_stack_never_expanded_again_are_removed_beside_another_macro(aws, plan, transform):
    template = {
        "Transform": ["CountMacro", transform],
        "Parameters": {"N": {"Type": "Number"}},
        "Resources": {"Table": {"Type": TABLE, "Count": {"Ref": "N"}}},
    }
    aws.add("web", template, {"Resources": {f"Table{n}": {"Type": TABLE} for n in (1, 2, 3)}}, parameters={"N": "1"})
    assert actions(plan(template)) == {"Table2": "removed", "Table3": "removed"}
    assert actions(plan(template, "--trust-macro", "Theirs")) == {"Table2": "removed", "Table3": "removed"}
    aws.stacks["web"]["parameters"] = {"N": "4"}
    assert actions(plan(template)) == {"Table4": "added"}


def test_what_only_another_macro_made_may_be_removed_unless_that_is_trusted(aws, plan):
    template = ONE | {"Transform": "Theirs"}
    aws.add("web", template, {"Resources": ONE["Resources"] | {"Extra": {"Type": TABLE}}})
    (row,) = plan(template)["resources"]
    assert (row["name"], row["action"], "--trust-macro Theirs" in row["reason"]) == ("Extra", "may be removed", True)
    assert actions(plan(template, "--trust-macro", "Theirs")) == {}


def test_after_a_failed_update_the_live_resources_count(aws, plan):
    aws.add("web", ONE, status="UPDATE_FAILED", live={"Feed": (TOPIC, "UPDATE_FAILED"), "Orders": TABLE})
    data = plan(ONE)
    assert (actions(data), failures(data)) == ({"Feed": "may be replaced", "Orders": "removed"}, [("", False)])


@pytest.mark.parametrize(
    "status",
    ["UPDATE_IN_PROGRESS", "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_ROLLBACK_FAILED", "ROLLBACK_COMPLETE"],
)
def test_a_status_that_allows_no_update_fails_whatever_is_allowed(aws, plan, status):
    aws.add("web", ONE, status=status)
    data = plan(ONE, "--allow", "*", "--fail-on", "certain")
    assert (data["destructive"], failures(data), status in data["failures"][0]["reason"]) == (True, [("", True)], True)


@pytest.mark.parametrize("status", ["CREATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "IMPORT_COMPLETE"])
def test_a_stack_at_rest_takes_an_update(aws, plan, status):
    aws.add("web", ONE, status=status)
    assert not plan(ONE)["destructive"]


def test_a_first_deployment_passes_but_a_slip_in_the_name_does_not(aws, run, tmp_path):
    assert "There is no stack web" in run(ONE).stderr
    assert run(ONE, "--stack").exit_code == 2
    write(tmp_path, "samconfig.toml", 'version = 0.1\n[default.deploy.parameters]\nstack_name = "web"\n')
    aws.add("other", ONE, status="REVIEW_IN_PROGRESS")
    for options in ((), ("--stack",), ("--stack", "other")):
        result = run(ONE, *options)
        assert (result.exit_code, "+ Feed" in result.stdout) == (0, True)
        assert result.stdout.startswith("A first deployment of the stack ")
    assert run(ONE, "--stack", "wbe").exit_code == 1


def test_a_region_that_sam_deploy_would_not_use_is_refused(aws, run, monkeypatch):
    aws.add("web", ONE)
    monkeypatch.setenv("AWS_REGION", "us-east-2")
    result = run(ONE)
    assert (result.exit_code, "--region" in result.stderr, aws.calls) == (1, True, [])
    assert "us-east-2" in run(ONE, "--region", "us-east-2").stdout
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert run(ONE).exit_code == 0


def exporting(name="feed", topic="news", output="Arn"):
    return {
        "Resources": {"Feed": {"Type": TOPIC, "Properties": {"TopicName": topic}}},
        "Outputs": {output: {"Value": {"Ref": "Feed"}, "Export": {"Name": name}}},
    }


@pytest.mark.parametrize("new", [exporting(name="other"), exporting(topic="olds"), exporting() | {"Outputs": {}}])
def test_an_export_may_change_or_go_only_if_no_stack_imports_it(aws, plan, new):
    aws.add("web", exporting(), exports={"Arn": "feed"})
    assert not plan(new, "--allow", "Feed")["destructive"]
    aws.imports["feed"] = ["shop", "mail"]
    data = plan(new, "--allow", "Feed")
    assert (data["destructive"], failures(data)) == (True, [("Outputs.Arn", True)])
    assert "shop, mail" in data["failures"][0]["reason"]
    aws.errors["ListImports"] = ["AccessDenied"]
    assert failures(plan(new)) == [("Outputs.Arn", False)]


def test_an_export_that_passes_to_another_output_is_not_asked_about(aws, plan):
    aws.add("web", exporting(), exports={"Arn": "feed"})
    assert not plan(exporting(output="FeedArn"))["destructive"]
    assert "ListImports" not in aws.calls


def nesting(url):
    return {"Resources": {"Child": {"Type": STACK, "Properties": {"TemplateURL": url}}}}


@pytest.fixture
def tree(aws, tmp_path):
    """The update removes the child's table."""
    aws.add("web", nesting("https://b.s3.amazonaws.com/k"))
    aws.add("Child", {"Resources": ONE["Resources"] | {"Orders": {"Type": TABLE}}})
    write(tmp_path, "child.json", json.dumps(ONE))
    return nesting("child.json")


def test_throttling_is_waited_out_or_is_an_error_and_never_a_verdict(aws, run, plan, tree):
    aws.errors["GetTemplate", "Child"] = ["Throttling"] * 3
    assert actions(plan(tree)) == {"Child/Orders": "removed"}
    for code in ("Throttling", "InternalFailure", "ExpiredToken"):
        aws.errors["GetTemplate", "Child"] = [code] * 9
        result = run(tree, "--fail-on", "certain")
        assert (result.exit_code, result.stdout, code in result.stderr) == (1, "", True)
    aws.errors["GetTemplate", "Child"] = ["AccessDenied"]
    assert actions(plan(tree)) == {"Child": "may be replaced"}


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://b.s3.us-iso-east-1.c2s.ic.gov/k", "k"),
        ("https://s3.eusc-de-east-1.amazonaws.eu/b/k", "k"),
        ("https://b.s3.cn-north-1.amazonaws.com.cn/k", "k"),
        ("https://b.s3.amazonaws.com/my+k", "my k"),
        ("https://b.s3.amazonaws.com/my+k", "my+k"),
        ("https://b.s3.amazonaws.com/my%2Bk", "my+k"),
    ],
)
def test_a_child_is_read_from_any_url_of_s3(aws, plan, tree, url, key):
    aws.objects[f"/b/{key}"] = json.dumps(ONE)
    assert actions(plan(nesting(url))) == {"Child/Orders": "removed"}


def test_an_item_of_a_data_file_is_approved_against_a_stack(aws, plan, tmp_path):
    def template(location):
        items = {"Fn::Transform": {"Name": "AWS::Include", "Parameters": {"Location": location}}}
        return {"Transform": "CountMacro", "Resources": {"Table": {"Type": TABLE, "ForEach": {"In": items}}}}

    aws.objects["/b/packaged"] = "{acme: {}, stark: {}}"
    aws.add(
        "web",
        template("s3://b/packaged"),
        {"Resources": {name: {"Type": TABLE} for name in ("TableAcme", "TableStark")}},
    )
    write(tmp_path, "tenants.yaml", "acme: {}")
    assert actions(plan(template("tenants.yaml"))) == {"TableStark": "removed"}
    write(tmp_path, "count-macro.toml", '[[approved]]\nitem = "stark"\nreason = "Left"')
    assert not plan(template("tenants.yaml"))["destructive"]


def test_a_profile_from_aws_login_is_read(aws, run, tmp_path, monkeypatch):
    session = f"arn:aws:iam::{ACCOUNT}:user/dev"
    token = {
        "accessToken": {
            "accessKeyId": "testing",
            "secretAccessKey": "testing",
            "sessionToken": "testing",
            "accountId": ACCOUNT,
            "expiresAt": "2999-01-01T00:00:00Z",
        },
        **dict.fromkeys(["refreshToken", "dpopKey", "clientId"], "unused"),
    }
    write(tmp_path, f"cache/{sha256(session.encode()).hexdigest()}.json", json.dumps(token))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path / "cache"))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(write(tmp_path, "config", f"[profile dev]\nlogin_session = {session}")))
    aws.add("web", ONE)
    result = run(ONE, "--profile", "dev")
    assert result.exit_code == 0, result.stderr


def test_an_item_is_approved_against_a_stack_that_was_deployed_expanded(aws, plan, tmp_path):
    names = "TableAcme", "TableStark", "TableStarkLabs", "TableLogStark", "OtherStark"
    aws.add("web", {"Resources": {name: {"Type": TABLE} for name in names}})
    write(tmp_path, "count-macro.toml", '[[approved]]\nitem = "stark"\nreason = "Left"')
    data = plan({"Transform": "CountMacro", "Resources": {"Table": {"Type": TABLE, "ForEach": ["acme"]}}})
    assert [row["name"] for row in data["resources"] if row["loss"] == "allowed"] == ["TableStark"]


def test_what_sam_deploy_adds_to_a_template_is_no_new_input_for_another_macro(aws, plan):
    deployed = {"Resources": {"Feed": {"Type": TOPIC, "Metadata": {"SamResourceId": "Feed"}}}}
    aws.add("web", deployed | {"Transform": "Theirs"}, deployed)
    assert actions(plan(ONE | {"Transform": "Theirs"})) == {}
    assert actions(plan(ONE | {"Transform": "Theirs", "Description": "New"})) == {"Feed": "may be replaced"}


@pytest.mark.parametrize(("name", "expected"), [("orders", [("Table", False)]), ("sales", [])])
def test_a_new_resource_may_meet_the_name_of_one_that_was_retained(aws, plan, name, expected):
    event = {
        "LogicalResourceId": "Old",
        "PhysicalResourceId": "orders",
        "ResourceType": TABLE,
        "ResourceStatus": "DELETE_SKIPPED",
    }
    aws.add("web", ONE, events=[event])
    table = {"Type": TABLE, "Properties": {"TableName": name}}
    assert failures(plan({"Resources": ONE["Resources"] | {"Table": table}})) == expected

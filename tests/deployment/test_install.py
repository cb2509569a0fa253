"""`install`, `uninstall`, `make deploy` and the SAM CLI alone. Each test has regions of its own."""

import importlib.util
import io
import json
import zipfile

import grimp
import pytest
from moto.awslambda.models import lambda_backends

from count_macro.version import VERSION
from tests.support.command_line import run
from tests.support.emulator.sam import RUNTIME, Sam, copy_macro_project, deploy_release

UNCHECKED_HASH = (1).to_bytes(4, "little")


@pytest.fixture
def sam(emulator, tmp_path):
    return Sam(copy_macro_project(tmp_path), emulator.env)


def configure(sam, lines):
    """Adds to [default.deploy.parameters], the last table of samconfig.toml."""
    with (sam.folder / "samconfig.toml").open("a") as file:
        file.write(lines + "\n")


def stacks(emulator, region):
    found = emulator.client("cloudformation", region).describe_stacks()["Stacks"]
    return {stack["StackName"]: stack for stack in found if stack["StackStatus"] != "DELETE_COMPLETE"}


def parameters(emulator, region):
    listed = stacks(emulator, region)["count-macro"]["Parameters"]
    return {parameter["ParameterKey"]: parameter["ParameterValue"] for parameter in listed}


def create_topic_stack(emulator, region, name, **outputs):
    template = {"Resources": {"Mine": {"Type": "AWS::SNS::Topic"}}}
    template["Outputs"] = {key: {"Value": value} for key, value in outputs.items()}
    emulator.client("cloudformation", region).create_stack(StackName=name, TemplateBody=json.dumps(template))


def function(emulator, region):
    [found] = [
        f for f in lambda_backends[emulator.account_id][region].list_functions() if "count-macro" in f.function_name
    ]
    return found


def assert_expands(emulator, region, name):
    client = emulator.client("cloudformation", region)
    template = {"Transform": name, "Resources": {"Topic": {"Type": "AWS::SNS::Topic", "Count": 2}}}
    client.create_stack(StackName="topics", TemplateBody=json.dumps(template))
    resources = client.list_stack_resources(StackName="topics")["StackResourceSummaries"]
    assert sorted(resource["LogicalResourceId"] for resource in resources) == ["Topic1", "Topic2"]


def test_the_function_is_what_the_handler_imports_with_bytecode_that_its_runtime_will_use(deployed_macro):
    deployed = function(deployed_macro, deployed_macro.region)
    assert deployed.run_time == RUNTIME
    package = zipfile.ZipFile(io.BytesIO(deployed.code_bytes))
    modules = [name for name in package.namelist() if name.endswith(".py")]
    graph = grimp.build_graph("count_macro", cache_dir=None)
    needed = {"count_macro.handler"} | graph.find_upstream_modules("count_macro.handler")
    needed |= graph.find_upstream_modules("count_macro")
    own = [name for name in modules if name.startswith("count_macro/") and not name.endswith("__init__.py")]
    packages = {name for name in needed if graph.find_children(name)}
    assert {name.removesuffix(".py").replace("/", ".") for name in own} == needed - packages
    for name in modules:
        bytecode, source = package.read(importlib.util.cache_from_source(name)), package.read(name)
        assert bytecode[:16] == importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(source)
        assert f"/var/task/{name}".encode() in bytecode


def test_the_stack_is_protected_until_uninstall_is_confirmed(sam, emulator):
    region = "ap-south-1"
    sam.count_macro("install", "--region", region)
    assert "TerminationProtection" in sam.run("delete", "--no-prompts", "--region", region, status=1)
    refused = run("uninstall", "--region", region, env=emulator.env, input="\n")
    assert (refused.returncode, stacks(emulator, region)["count-macro"]["EnableTerminationProtection"]) == (1, True)
    assert f"account 123456789012, {region}?" in refused.stdout
    assert_expands(emulator, region, "CountMacro")

    assert run("uninstall", "--region", region, env=emulator.env, input="y\n").returncode == 0
    assert "count-macro" not in stacks(emulator, region)
    assert "topics" in stacks(emulator, region)
    assert "There is no stack count-macro" in sam.count_macro("uninstall", "--region", region, "--yes")


def test_an_upgrade_keeps_the_parameters_that_are_not_given(emulator, tmp_path):
    region = "ap-northeast-1"
    earlier = {"LogRetentionDays": "7", "MacroName": "Loops", "OrganizationId": "o-a1b2c3d4e5"}
    deploy_release("1cb5635", tmp_path, emulator.env, "--region", region, **earlier)
    output = Sam(tmp_path, emulator.env).count_macro("install", "--region", region, "-p", "OrganizationId=")
    assert f"Loops {VERSION} is in account 123456789012, {region}" in output
    assert (earlier | {"OrganizationId": "", "PinParameters": "true"}).items() <= parameters(emulator, region).items()
    assert_expands(emulator, region, "Loops")
    assert f'"version":"{VERSION}"' in emulator.logs[-1]


def test_an_older_version_needs_a_flag_and_no_region_changes_without_it(sam, emulator):
    outputs = {"MacroName": "CountMacro", "FunctionArn": "arn", "LogGroupName": "log", "Version": "0.10.0"}
    create_topic_stack(emulator, "sa-east-1", "count-macro", **outputs)
    output = sam.count_macro("install", "--region", "ca-central-1", "--region", "sa-east-1", status=1)
    assert "sa-east-1 has CountMacro 0.10.0" in output
    assert stacks(emulator, "ca-central-1") == {}
    assert f"CountMacro {VERSION} is in" in sam.count_macro("install", "--region", "sa-east-1", "--allow-downgrade")


@pytest.mark.parametrize("command", [["install"], ["uninstall", "--yes"]], ids=lambda command: command[0])
def test_another_stack_of_that_name_is_left_alone(sam, emulator, command):
    name = f"shop-{command[0]}"
    create_topic_stack(emulator, "ap-southeast-1", name)
    before = stacks(emulator, "ap-southeast-1")
    output = sam.count_macro(*command, "--region", "ap-southeast-1", "--stack-name", name, status=1)
    assert f"The stack {name} in ap-southeast-1 is not the macro's" in output
    assert stacks(emulator, "ap-southeast-1") == before


def test_a_failed_upload_deploys_nothing(sam, emulator):
    output = sam.count_macro("install", "--region", "ap-southeast-2", "--s3-bucket", "no-such-bucket", status=1)
    assert "S3 Bucket does not exist" in output
    assert "sam deploy failed in ap-southeast-2" in output
    assert stacks(emulator, "ap-southeast-2") == {}


@pytest.mark.parametrize(
    ("arguments", "changes", "status", "message"),
    [
        ("-p LogRetentionDay=7", {}, 1, "Did you mean LogRetentionDays?"),
        ("-p Metrics=no", {}, 1, "Metrics"),
        ("-p Runtime=python3.9", {}, 1, "python3.9"),
        ("--python no-such-python", {}, 1, "Cannot run no-such-python"),
        ("--config-file missing.toml", {}, 1, "missing.toml"),
        ("--config-env prod", {}, 2, "Give --config-file"),
        ("eu-west-1", {}, 2, "Write --region"),
        ("--region EU", {}, 2, "eu-west-1"),
        ("--template-file=template.yaml", {}, 2, "--template-file cannot be used"),
        ("--profile nobody", {}, 1, "nobody"),
        ("", {"AWS_DEFAULT_REGION": ""}, 1, "No AWS region"),
        ("", {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, 1, "No AWS credentials"),
    ],
)
def test_a_mistake_is_named_before_anything_is_built(emulator, tmp_path, arguments, changes, status, message):
    output = Sam(tmp_path, emulator.env | changes).count_macro("install", *arguments.split(), status=status)
    assert message in output
    assert "Installing" not in output


def test_a_missing_sam_cli_is_named(tmp_path):
    done = run("install", env={"PATH": str(tmp_path)})
    assert (done.returncode, "SAM CLI" in done.stderr) == (1, True)


def test_make_deploy_keeps_parameters_from_samconfig_the_arguments_and_the_stack(sam, emulator):
    region = "eu-north-1"
    configure(sam, f'region = "{region}"\nparameter_overrides = "MacroName=Loops Metrics=\\"false\\""')
    sam.make_deploy()
    expected = {"Runtime": RUNTIME, "MacroName": "Loops", "Metrics": "false", "LogRetentionDays": "30"}
    assert expected.items() <= parameters(emulator, region).items()
    assert_expands(emulator, region, "Loops")

    arguments = "--parameter-overrides ParameterKey=LogRetentionDays,ParameterValue=7 PinParameters=false"
    sam.make_deploy(f"{arguments} --no-progressbar", f"PYTHON={RUNTIME}")
    expected |= {"LogRetentionDays": "7", "PinParameters": "false"}
    assert expected.items() <= parameters(emulator, region).items()


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        ("--no-such-option", [], "No such option"),
        ("--config-file missing.toml", [], "missing.toml"),
        ("", ["PYTHON=no-such-python"], "Cannot run no-such-python"),
    ],
)
def test_make_deploy_names_a_mistake(sam, emulator, arguments, variables, message):
    assert message in sam.make_deploy(f"--region eu-central-1 {arguments}", *variables, status=2)
    assert stacks(emulator, "eu-central-1") == {}


def test_sam_build_and_sam_deploy_work_without_make(sam, emulator):
    region = "eu-west-2"
    sam.run("build", Runtime=RUNTIME)
    sam.run("deploy", "--region", region, Runtime=RUNTIME)
    assert_expands(emulator, region, "CountMacro")

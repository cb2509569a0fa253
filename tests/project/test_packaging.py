"""The package installs and runs away from the checkout, and the Lambda gets the dependency that the tests ran with."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support.emulator.sam import Sam

ROOT = Path(__file__).parents[2]
APPLICATION = """
Transform: CountMacro
Parameters: {Size: {Type: Number}}
Resources: {Topic: {Type: "AWS::SNS::Topic", Count: !Ref Size}}
"""
APPLICATION_CONFIG = """
version = 0.1
[default.global.parameters]
stack_name = "shop"
[default.deploy.parameters]
parameter_overrides = "Size=3"
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHONPATH"))}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_expands(environment):
    template = shutil.copy(ROOT / "examples" / "instances.yaml", environment)
    command = [environment / "bin" / "count-macro", "expand", template, "-p", "InstanceCount=3", "--format", "json"]
    resources = json.loads(run(*command, cwd=environment))["Resources"]
    assert [name for name in resources if name.startswith("Web")] == ["Web1", "Web2", "Web3"]


def assert_installs_the_macro(command, folder, emulator, *regions):
    """From an empty folder, and then again from one with an application of the user's, which it must leave alone."""
    folder.mkdir()
    sam, options = Sam(folder, emulator.env), [f"--region={region}" for region in regions]
    clients = [emulator.client("cloudformation", region) for region in regions]
    sam.count_macro("install", *options, command=command)
    assert list(folder.iterdir()) == []

    (folder / "template.yaml").write_text(APPLICATION)
    (folder / "samconfig.toml").write_text(APPLICATION_CONFIG)
    for region, client in zip(regions, clients, strict=True):
        assert "CountMacro works" in sam.count_macro("doctor", "--region", region, command=command)
        sam.run("deploy", "--region", region)
        resources = client.list_stack_resources(StackName="shop")["StackResourceSummaries"]
        assert sorted(resource["LogicalResourceId"] for resource in resources) == ["Topic1", "Topic2", "Topic3"]

    def state():
        stacks = [client.describe_stacks()["Stacks"] for client in clients]
        templates = [client.get_template(StackName="count-macro")["TemplateBody"] for client in clients]
        return stacks, templates, {path: path.read_bytes() for path in folder.rglob("*")}

    before = state()
    assert sam.count_macro("install", *options, command=command).count("No changes to deploy") == len(regions)
    assert state() == before


def install(environment, *requirements):
    run(sys.executable, "-m", "venv", environment, cwd=environment.parent)
    run(environment / "bin" / "python", "-m", "pip", "install", "--no-compile", *requirements, cwd=environment)


@pytest.fixture
def source(tmp_path):
    """The working tree's package, copied so that building leaves the checkout alone."""
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "macro", folder / "macro", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "template.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_one_install_of_the_wheel_gives_every_command(source, tmp_path, emulator):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=source)  # Builds the sdist, and the wheel from it.
    [wheel] = tmp_path.glob("*.whl")
    package = source / "macro"
    files = {path.relative_to(package).as_posix() for path in package.glob("count_macro/**/*") if path.is_file()}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("count_macro/")} == files

    environment = tmp_path / "environment"
    install(environment, wheel)
    assert_expands(environment)
    command = environment / "bin" / "count-macro"
    run(command, "check", "instances.yaml", cwd=environment)
    run(command.with_name("count-macro-lint"), "instances.yaml", cwd=environment)
    assert "Web3" in run(
        command,
        "plan",
        "instances.yaml",
        "--from",
        "instances.yaml",
        "-p",
        "InstanceCount=3",
        "--from-parameter",
        "InstanceCount=2",
        cwd=environment,
    )
    run(environment / "bin" / "python", "-c", "import boto3, count_macro.handler", cwd=environment)
    shutil.rmtree(source)
    assert_installs_the_macro(command, tmp_path / "empty", emulator, "us-west-1", "us-west-2")


def test_an_install_from_a_git_url_expands_and_deploys(source, tmp_path, emulator):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *settings, "commit", "-m", "Package", cwd=source)
    install(tmp_path / "environment", f"git+{source.as_uri()}")
    shutil.rmtree(source)
    assert_expands(tmp_path / "environment")
    command = tmp_path / "environment" / "bin" / "count-macro"
    assert_installs_the_macro(command, tmp_path / "empty", emulator, "eu-west-3", "ap-northeast-2")


def test_the_lambda_needs_only_powertools_at_the_projects_version():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [powertools] = [entry for entry in dependencies if entry.startswith("aws-lambda-powertools==")]
    assert (ROOT / "macro" / "requirements.txt").read_text().split() == [powertools]

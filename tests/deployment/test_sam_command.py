"""`count-macro sam` with the real SAM CLI, deploying to the emulator."""

import json
import os
import re
import subprocess
import sys
import time
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from count_macro.documents.reader import read_template
from tests.support.command_line import COMMAND, write
from tests.support.emulator.sam import EXECUTABLE, RUNTIME

pytestmark = pytest.mark.filterwarnings("ignore:Tried to parse AWS..(ApiGateway..Stage|Lambda..Permission)")

FUNCTIONS = f"""\
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Resources:
  Fn:
    Type: AWS::Serverless::Function
    ForEach: {{In: {{orders: {{Path: /orders}}, carts: {{Path: /carts}}}}}}
    Properties:
      Runtime: {RUNTIME}
      Handler: app.handler
      CodeUri: "src/${{Each::Key}}"
      Events: {{Get: {{Type: Api, Properties: {{Path: !Ref Each.Path, Method: get}}}}}}
"""
STAGES = """\
Transform: CountMacro
Resources:
  Stage:
    Type: AWS::CloudFormation::Stack
    ForEach: [dev, test, prod]
    Properties: {TemplateURL: parts/stage.yaml, Parameters: {Name: !Ref Each}}
"""
STAGE = f"""\
Transform: AWS::Serverless-2016-10-31
Parameters: {{Name: {{Type: String}}}}
Resources:
  Fn:
    Type: AWS::Serverless::Function
    Properties: {{Runtime: {RUNTIME}, Handler: app.handler, CodeUri: !Sub "../src/${{Name}}"}}
"""
TOPICS = """\
Transform: CountMacro
Parameters: {Size: {Type: Number, Default: 2}}
Resources:
  Topic: {Type: AWS::SNS::Topic, Count: !Ref Size}
"""
# Without a container engine `sam local` stops at once, so this asks the classes that it would use.
LOCAL = """\
import json, pathlib, sys
from samcli.lib.providers.api_provider import ApiProvider
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider
stacks, _ = SamLocalStackProvider.get_stacks(sys.argv[sys.argv.index("--template-file") + 1])
functions = SamFunctionProvider(stacks)
code = lambda name: pathlib.Path(functions.get(name).codeuri, "app.py").read_text()
print(json.dumps({route.path: code(route.function_name) for route in ApiProvider(stacks).routes}))
"""
CONFIG = """\
version = 0.1
[default.global.parameters]
stack_name = "{name}"
s3_bucket = "{name}"
[default.deploy.parameters]
capabilities = "CAPABILITY_IAM CAPABILITY_AUTO_EXPAND"
fail_on_empty_changeset = false
"""


class Application:
    """A folder with a samconfig for a stack and a bucket of one name."""

    def __init__(self, name, folder, emulator):
        self.name, self.folder, self.client = name, folder, emulator.client
        path = os.pathsep.join([str(EXECUTABLE.parent), str(Path(sys.executable).parent), emulator.env["PATH"]])
        self.env = emulator.env | {"PATH": path}
        self.client("s3").create_bucket(Bucket=name)
        self.write("samconfig.toml", CONFIG.format(name=name))
        for each in ("orders", "carts", "dev", "test", "prod"):
            self.write(f"src/{each}/app.py", f"NAME = {each!r}")

    def write(self, name, text):
        return write(self.folder, name, text)

    def start(self, *arguments, plain=False, **env):
        command = [EXECUTABLE, *arguments] if plain else [COMMAND, "sam", *arguments]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.folder, env=self.env | env, text=True, **streams)

    def run(self, *arguments, code=0, answers="", **options):
        with self.start(*arguments, **options) as process:
            output, _ = process.communicate(answers, timeout=600)
        assert process.returncode == code, output
        return output

    def ids(self, stack=None):
        found = self.client("cloudformation").list_stack_resources(StackName=stack or self.name)
        return {each["LogicalResourceId"]: each["PhysicalResourceId"] for each in found["StackResourceSummaries"]}

    def resources(self, stack=None):
        found = self.client("cloudformation").get_template(StackName=stack or self.name, TemplateStage="Processed")
        body = found["TemplateBody"]
        return (body if isinstance(body, dict) else read_template(str(self.write("body.yaml", body))).tree)["Resources"]

    def code(self, function):
        """The app.py that a deployed function's Code names."""
        place = function["Properties"]["Code"]
        archive = self.client("s3").get_object(Bucket=place["S3Bucket"], Key=place["S3Key"])["Body"].read()
        return zipfile.ZipFile(BytesIO(archive)).read("app.py").decode()


@pytest.fixture
def application(emulator, tmp_path):
    """The emulator may or may not have the macro: these templates reach it without the transform."""

    def make(name, template):
        made = Application(f"sam-{name}", tmp_path, emulator)
        made.write("template.yaml", template)
        return made

    return make


def test_each_function_has_its_own_code_and_path(application):
    app = application("functions", FUNCTIONS)
    app.run("validate", "--lint")
    app.run("build")
    app.run("deploy")
    resources = app.resources()
    assert [app.code(resources[name]) for name in ("FnOrders", "FnCarts")] == ["NAME = 'orders'", "NAME = 'carts'"]
    paths = resources["ServerlessRestApi"]["Properties"]["Body"]["paths"]
    assert {path: "FnOrders" in json.dumps(body) for path, body in paths.items()} == {"/orders": True, "/carts": False}
    assert (app.folder / "template.yaml").read_text() == FUNCTIONS


def test_sam_local_routes_each_path_to_its_own_code(application):
    app = application("local", FUNCTIONS)
    shim = app.write("bin/sam", f"#!{EXECUTABLE.with_name('python')}\n{LOCAL}")
    shim.chmod(0o755)
    routes = json.loads(app.run("local", "start-api", PATH=str(shim.parent)))
    assert routes == {"/orders": "NAME = 'orders'", "/carts": "NAME = 'carts'"}


def test_a_loop_over_an_ssm_value_follows_it_and_the_stack_keeps_its_name(application):
    ssm = '"AWS::SSM::Parameter::Value<String>", Default: /sam/size'
    app = application("ssm", TOPICS.replace("Number, Default: 2", ssm))
    for size in (3, 1):
        app.client("ssm").put_parameter(Name="/sam/size", Value=str(size), Type="String", Overwrite=True)
        app.run("deploy")
        assert len(app.ids()) == size


@pytest.mark.parametrize("builds", [True, False])
def test_each_nested_stack_has_the_code_that_its_parameter_picks(application, builds):
    app = application(f"stages-{builds}".lower(), STAGES)
    app.write("parts/stage.yaml", STAGE)
    if builds:
        app.run("build")
    app.run("deploy", plain=builds)  # A plain `sam deploy` takes the build too.
    code = {name: app.code(app.resources(child)["Fn"]) for name, child in app.ids().items()}
    assert code == {"StageDev": "NAME = 'dev'", "StageTest": "NAME = 'test'", "StageProd": "NAME = 'prod'"}


def test_list_shows_the_copies_of_a_nested_stack(application):
    app = application("lists", STAGES)
    app.write("parts/stage.yaml", STAGE)
    app.write("samconfig.toml", "version = 0.1")
    listed = app.run("list", "resources", "--output", "json")
    assert re.findall(r'"LogicalResourceId": "(\w+)"', listed) == ["StageDev", "StageTest", "StageProd"]


def test_a_stack_moves_to_the_macro_and_back_with_no_change_to_a_resource(application, deployed_macro):
    source = FUNCTIONS.replace("src/${Each::Key}", "src/orders").replace("!Ref Each.Path", '"${Each.Path}"')
    app = application("moves", source)
    app.run("deploy")
    before = app.ids(), app.resources()
    for plain in (True, False):
        app.run("deploy", plain=plain)
        assert (app.ids(), app.resources()) == before


def test_an_update_keeps_the_stacks_count_and_never_takes_a_build_for_another(application):
    app = application("keeps", TOPICS)
    app.run("deploy", "--parameter-overrides", "Size=5")
    before = app.ids()
    app.write("template.yaml", TOPICS + "Description: edited\n")
    app.run("deploy", AWS_REGION="eu-west-1")
    assert (len(before), app.ids()) == (5, before)

    app.run("build")
    assert "Run: count-macro sam build --parameter-overrides Size=5" in app.run("deploy", code=1)
    assert "expanded for another value of Size" in app.run("deploy", plain=True, code=1)
    assert app.ids() == before


def test_missing_credentials_and_a_failed_upload_leave_the_stack_as_it_was(application):
    app = application("fails", TOPICS)
    app.run("deploy")
    before, edited = app.ids(), TOPICS.replace("!Ref Size", "1")
    source = app.write("template.yaml", edited)
    assert "No AWS credentials" in app.run("deploy", code=1, AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="")
    assert "S3 Bucket does not exist" in app.run("deploy", "--s3-bucket", "sam-absent", code=1)
    assert (app.ids(), source.read_text()) == (before, edited)


def test_guided_saves_its_answers_beside_the_source_and_another_count_is_refused(application):
    app = application("guided", TOPICS)
    (app.folder / "samconfig.toml").unlink()
    refused = app.run("deploy", "--guided", answers=f"{app.name}\n\n3\nn\ny\nn\nn\n", code=1)
    assert "expanded for another value of Size" in refused
    app.run("deploy", "--guided", answers=f"{app.name}\n\n\nn\ny\nn\ny\n\n\n")
    assert list(app.ids()) == ["Topic1", "Topic2"]
    assert app.name in (app.folder / "samconfig.toml").read_text()


def test_save_params_does_not_save_the_expansion_as_the_template(application):
    app = application("saves", TOPICS)
    app.run("build", "--save-params", "--cached")
    saved = (app.folder / "samconfig.toml").read_text()
    assert ("cached = true" in saved, "count-macro" in saved) == (True, False)


def test_sync_watch_deploys_an_edit_to_the_loop(application):
    app = application("watches", TOPICS)
    with app.start("sync", "--watch", "--no-express", "--no-dependency-layer") as process:
        try:
            process.stdin.write("y\n")
            process.stdin.flush()
            assert any("Infra sync completed" in line for line in process.stdout)
            time.sleep(1)
            app.write("template.yaml", TOPICS.replace("!Ref Size", "!Ref Size + 1"))
            assert any("Infra sync completed" in line for line in process.stdout)
        finally:
            process.terminate()
    assert list(app.ids()) == ["Topic1", "Topic2", "Topic3"]

"""`sam-sees-source` says what the real SAM CLI does with a looped source."""

import pytest

from count_macro.commands.check.nesting import findings_in_root
from count_macro.commands.check.subject import Subject
from count_macro.inputs.loader import Inputs
from tests.support.command_line import write
from tests.support.emulator.sam import RUNTIME, Sam

TRANSFORM = "[CountMacro, AWS::Serverless-2016-10-31]"
CODE = f"Runtime: {RUNTIME}, Handler: app.handler"
REGISTRY = "123456789012.dkr.ecr.us-east-1.amazonaws.com"
PACKAGE = ("package", "--s3-bucket", "sam-sees-source", "--image-repository", f"{REGISTRY}/app")


def function(properties, beside="", other="SQS::Queue"):
    return f"""
        Resources:
          Other: {{Type: "AWS::{other}", ForEach: [a, b]}}
          Fn: {{Type: AWS::Serverless::Function, ForEach: [a, b], {beside} Properties: {{{properties}}}}}
    """


def event(kind, properties, other="SQS::Queue"):
    return function(f"{CODE}, CodeUri: src, Events: {{E: {{Type: {kind}, Properties: {{{properties}}}}}}}", "", other)


def connector(name):
    destination = f"{{Destination: {{Id: {name}}}, Permissions: [Write]}}"
    return function(f"{CODE}, CodeUri: src", f"Connectors: {{C: {{Properties: {destination}}}}},")


def image(uri):
    return function(f"PackageType: Image, ImageUri: {uri}")


def stack(url, items="[us-east-1]"):
    return (
        f"Resources: {{It: {{Type: AWS::CloudFormation::Stack, ForEach: {items}, Properties: {{TemplateURL: {url}}}}}}}"
    )


ROUTE, HTTP_API = "Path: '/${Each}', Method: get", "Serverless::HttpApi"
# The source, the command that fails on it, and the same template in a form that works.
CASES = {
    "path": (event("Api", "Path: !Sub '/${Each}', Method: get"), ("build",), event("Api", ROUTE)),
    "method": (
        event("HttpApi", "Path: '/${Each}', Method: !If [!Equals [!Ref Each, a], get, put]"),
        PACKAGE,
        event("HttpApi", ROUTE),
    ),
    "api": (
        event("HttpApi", f"{ROUTE}, ApiId: !Ref OtherA", HTTP_API),
        ("build",),
        event("HttpApi", f"{ROUTE}, ApiId: !Ref Other", HTTP_API),
    ),
    "image": (image(f"'{REGISTRY}/${{Each}}:1'"), PACKAGE, image(f"!Sub '{REGISTRY}/${{Each}}:1'")),
    "registry": (
        image(f"'{REGISTRY.replace('east', '${Each}')}/app'"),
        PACKAGE,
        image(f"'{REGISTRY}/app-${{Each}}:${{Each}}'"),
    ),
    "region": (
        stack("'https://b.s3.${Each}.amazonaws.com/t.yaml'"),
        PACKAGE,
        stack("!Sub 'https://b.s3.${Each}.amazonaws.com/t.yaml'"),
    ),
    "url": (
        stack("!Ref Each", "{In: {a: 'https://b.s3.amazonaws.com/t.yaml'}}"),
        PACKAGE,
        stack("'https://${Each}.s3.amazonaws.com/${Each}.yaml'"),
    ),
    "connector": (connector("Other(a)"), ("validate",), connector("Other")),
    "bucket": (
        event("S3", "Bucket: !Ref Other(Each), Events: 's3:ObjectCreated:*'", "S3::Bucket"),
        ("validate",),
        event("S3", "Bucket: !Ref Other, Events: 's3:ObjectCreated:*'", "S3::Bucket"),
    ),
}


@pytest.mark.parametrize(("failing", "command", "working"), CASES.values(), ids=CASES)
def test_the_rule_tells_the_failing_form_from_the_working_one(findings, failing, command, working):
    (found,) = findings(failing, TRANSFORM)
    assert (found.rule, found.severity) == ("sam-sees-source", "warning" if command == ("validate",) else "error")
    assert "count-macro sam" in found.fix
    assert findings(working, TRANSFORM) == []


@pytest.fixture
def sam(emulator, tmp_path):
    emulator.client("s3").create_bucket(Bucket="sam-sees-source")
    write(tmp_path, "src/app.py", "")
    return Sam(tmp_path, emulator.env | {"DOCKER_HOST": f"unix://{tmp_path}/none"})


@pytest.mark.parametrize(("failing", "command", "working"), CASES.values(), ids=CASES)
def test_the_sam_cli_agrees(findings, sam, failing, command, working):
    for source, status in (failing, 1), (working, 0):
        findings(source, TRANSFORM)  # It writes t.yaml.
        sam.run(*command, "--template-file", "t.yaml", status=status)


CHILD = f"""\
Transform: AWS::Serverless-2016-10-31
Parameters: {{Stage: {{Type: String, Default: test}}, Note: {{Type: String, Default: a}}}}
Conditions: {{Is: !Equals [!Ref Stage, prod], IsLive: !Not [!Not [{{Condition: Is}}]]}}
Resources:
  Fn: {{Type: AWS::Serverless::Function, Properties: {{{CODE}, Description: !Ref Note, CodeUri: PICK}}}}
"""
MIDDLE = """\
Parameters: {Env: {Type: String}}
Resources:
  Inner: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml, Parameters: {Stage: !Ref Env}}}
"""


def nested(folder, pick, passed, child="child.yaml"):
    write(folder, "child.yaml", CHILD.replace("PICK", pick))
    write(folder, "middle.yaml", MIDDLE)
    source = stack(f"{child}, Parameters: {{{passed}}}", "[test, prod]")
    root = write(folder, "template.yaml", f"Transform: {TRANSFORM}\n{source}")
    return [
        (each.rule, each.path[-1])
        for each in findings_in_root(Subject(Inputs().load(str(root)).expand(trace=True), None))
    ]


@pytest.mark.parametrize(
    ("pick", "passed", "child", "parameter"),
    [
        ("!If [IsLive, prod, test]", "Stage: !Ref Each", "child.yaml", "Stage"),
        ("!Sub 'src/${Stage}'", "Stage: '${Each}'", "child.yaml", "Stage"),
        ("!Ref Stage", "Env: !Ref Each", "middle.yaml", "Env"),
        ("!Ref Stage", "Stage: prod, Note: !Ref Each", "child.yaml", None),
        ("!Sub 's3://code/${Stage}.zip'", "Stage: !Ref Each", "child.yaml", None),
    ],
)
def test_a_looped_stack_whose_parameter_picks_the_code(tmp_path, pick, passed, child, parameter):
    assert nested(tmp_path, pick, passed, child) == ([("sam-sees-source", parameter)] if parameter else [])


def test_the_sam_cli_builds_one_copys_code_for_all(sam, tmp_path):
    for stage in ("test", "prod"):
        write(tmp_path, f"{stage}/{stage}.py", "")
    assert nested(tmp_path, "!If [IsLive, prod, test]", "Stage: !Ref Each")
    sam.run("build")
    assert [path.name for path in (tmp_path / ".aws-sam").rglob("*.py")] == ["test.py"]


def test_a_module_beside_the_macro(findings):
    template = "Resources: {It: {Type: My::Own::Bucket::MODULE}}"
    assert [(found.rule, found.severity) for found in findings(template)] == [("module", "warning")]
    assert findings(template, "AWS::LanguageExtensions") == []

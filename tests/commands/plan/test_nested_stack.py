"""`plan --stack` against the emulator: nested stacks, SAM, the stack's own name, and text outside ASCII."""

import json
import re
import uuid

import pytest

from tests.support.command_line import actions, invoke, write

MAY = "may be replaced"
ROOT = """\
Transform: CountMacro
Parameters:
  Tenants: {Type: String, Default: "a,b,c"}
  Secret: {Type: String, NoEcho: true, Default: hunter1}
Resources:
  News: {Type: AWS::SNS::Topic, Properties: {TopicName: !Sub "${AWS::StackName}-news"}}
  Shard:
    Type: AWS::CloudFormation::Stack
    ForEach: {Count: 2, Start: 0, As: N}
    Properties:
      TemplateURL: shard.yaml
      Parameters:
        Tenants: !Join [",", {ForEach: {In: !Ref Tenants, Where: !Ref Each::Index / 2 == N}, Yield: !Ref Each}]
        Topic: !GetAtt News.TopicName
        Secret: !Ref Secret
  Reader: {Type: AWS::SNS::Topic, Properties: {TopicName: !GetAtt Shard(0).Outputs.Name}}
"""
SHARD = """\
Transform: CountMacro
Parameters:
  Tenants: {Type: String}
  Topic: {Type: String}
  Secret: {Type: String, NoEcho: true}
Resources:
  Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Tenants, Properties: {QueueName: !Sub "${Topic}-${Each}"}}
  Hidden: {Type: AWS::SNS::Topic, Properties: {TopicName: !Sub "${AWS::StackName}-${Secret}"}}
  Inner: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: inner.yaml}}
Outputs:
  Name: {Value: !Sub "${AWS::StackName}-out"}
"""
INNER = "Resources: {Logs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 1}}}\n"
TREE = {"root": ROOT, "shard": SHARD, "inner": INNER}


class Deployed:
    """A stack made from templates by name, which are packaged as the AWS CLI would."""

    def __init__(self, emulator, folder, files, **parameters):
        self.name, self.folder, self.files = f"plan-{uuid.uuid4().hex[:8]}", folder, files
        self.s3 = emulator.client("s3")
        self.s3.create_bucket(Bucket=self.name)
        for name, text in files.items():
            self.upload(name, text)
        emulator.client("cloudformation").create_stack(
            StackName=self.name,
            TemplateBody=self.packaged(files["root"]),
            Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()],
            Capabilities=["CAPABILITY_AUTO_EXPAND", "CAPABILITY_IAM"],
        )

    def packaged(self, text):
        return re.sub(r"(\w+)\.yaml", rf'"https://{self.name}.s3.amazonaws.com/\1"', text)

    def upload(self, name, text):
        self.s3.put_object(Bucket=self.name, Key=name, Body=self.packaged(text).encode())

    def run(self, *options, change=("", ""), **edits):
        for name, text in (self.files | edits).items():
            write(self.folder, f"{name}.yaml", text.replace(*change))
        return invoke("plan", self.folder / "root.yaml", "--stack", self.name, "--format", "json", *options)

    def plan(self, *options, **keywords):
        result = self.run(*options, **keywords)
        assert result.exit_code in (0, 3), result.stderr
        assert "hunter" not in result.stdout + result.stderr
        data = json.loads(result.stdout)
        assert result.exit_code == (3 if set(actions(data).values()) - {"added", "changed"} or data["failures"] else 0)
        return data | {"stderr": result.stderr, "rows": {each["name"]: each for each in data["resources"]}}


@pytest.fixture
def deploy(deployed_macro, tmp_path, monkeypatch):
    for name in ("AWS_ENDPOINT_URL", "AWS_DEFAULT_REGION"):
        monkeypatch.setenv(name, deployed_macro.env[name])
    return lambda files, **parameters: Deployed(deployed_macro, tmp_path, files, **parameters)


def test_the_deployed_children_are_compared(deploy):
    stack = deploy(TREE)
    same = stack.plan()
    assert (actions(same), same["total"]["unchanged"]) == ({}, 13)
    assert actions(stack.plan("-p", "Tenants=a,b,c,d")) == {"Shard1": "changed", "Shard1/QueueD": "added"}
    shifted = stack.plan("-p", "Tenants=b,c")["rows"]
    assert (shifted["Shard0/QueueA"]["action"], shifted["Shard0/QueueA"]["keys"]) == ("removed", ["a"])
    assert "moves to Shard0/QueueC" in shifted["Shard1/QueueC"]["reason"]
    assert actions(stack.plan(inner=INNER.replace("Logs", "Other")))["Shard1/Inner/Logs"] == "removed"
    assert actions(stack.plan(change=("-news", "-olds")))["Shard1/QueueC"] in ("replaced", MAY)
    assert actions(stack.plan(change=("-out", "-put"))) == {"Reader": "replaced"}
    assert actions(stack.plan("-p", "Secret=hunter2"))["Shard0/Hidden"] == MAY
    assert actions(stack.plan(change=("Count: 2", "Count: 1")))["Shard1/Inner/Logs"] == "removed"


def test_a_template_in_s3_is_read_as_it_is_now(deploy):
    stack = deploy(TREE)
    packaged = stack.packaged(ROOT)
    assert actions(stack.plan(root=packaged)) == {}
    stack.upload("inner", INNER.replace("Logs", "Other"))
    assert actions(stack.plan(root=packaged))["Shard0/Inner/Logs"] == "removed"
    stack.s3.delete_object(Bucket=stack.name, Key="shard")
    unread = stack.plan(root=packaged)
    assert (actions(unread), "s3:GetObject" in unread["rows"]["Shard0"]["reason"]) == (
        {"Shard0": MAY, "Shard1": MAY, "Reader": MAY},
        True,
    )
    elsewhere = stack.plan(root=packaged.replace("amazonaws.com", "invalid"))["rows"]["Shard0"]
    assert (elsewhere["action"], "not in S3" in elsewhere["reason"]) == (MAY, True)


def test_a_child_that_cannot_be_described_may_be_replaced(deploy, deployed_macro):
    stack = deploy(
        {
            "root": "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: inner.yaml}}}",
            "inner": INNER,
        }
    )
    client = deployed_macro.client("cloudformation")
    (child,) = client.list_stack_resources(StackName=stack.name)["StackResourceSummaries"]
    client.delete_stack(StackName=child["PhysicalResourceId"])
    row = stack.plan()["rows"]["Child"]
    assert (row["action"], "deployed stack cannot be read" in row["reason"]) == (MAY, True)


def test_a_loop_over_an_attribute_goes_by_its_deployed_value_until_that_may_change(deploy):
    root = """\
Resources:
  Names: {Type: AWS::SNS::Topic, Properties: {TopicName: first}}
  Child:
    Type: AWS::CloudFormation::Stack
    Properties: {TemplateURL: child.yaml, Parameters: {Name: !GetAtt Names.TopicName}}
"""
    child = """\
Transform: CountMacro
Parameters: {Name: {Type: String}}
Resources: {Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Name}}
"""
    stack = deploy({"root": root, "child": child})
    assert actions(stack.plan()) == {}
    assert actions(stack.plan(change=("{Queue:", "{Other:")))["Child/QueueFirst"] == "removed"
    assert actions(stack.plan(change=("!GetAtt Names.TopicName", "!ImportValue names"))) == {"Child": MAY}


def test_an_ssm_parameter_of_a_child_is_read_afresh(deploy, deployed_macro):
    ssm, key = deployed_macro.client("ssm"), f"/plan/{uuid.uuid4().hex}"
    child = f"""\
Transform: CountMacro
Parameters: {{Names: {{Type: "AWS::SSM::Parameter::Value<String>", Default: {key}}}}}
Resources: {{Topic: {{Type: AWS::SNS::Topic, ForEach: !Ref Names}}}}
"""
    ssm.put_parameter(Name=key, Value="a,b", Type="String")
    root = "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}}"
    stack = deploy({"root": root, "child": child})
    assert actions(stack.plan()) == {}
    ssm.put_parameter(Name=key, Value="a", Type="String", Overwrite=True)
    assert actions(stack.plan()) == {"Child/TopicB": "removed"}
    ssm.delete_parameter(Name=key)
    assert actions(stack.plan()) == {"Child": MAY}


def test_the_name_and_id_of_the_stack_are_known(deploy):
    root = "Resources: {Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref AWS::StackName}}}"
    stack = deploy({"root": root})
    assert actions(stack.plan(change=("!Ref AWS::StackName", stack.name))) == {}
    assert actions(stack.plan(change=("!Ref AWS::StackName", "other"))) == {"Queue": "replaced"}
    assert actions(stack.plan(change=("!Ref AWS::StackName", "!Select [1, !Split [/, !Ref AWS::StackId]]"))) == {}


CITIES = """\
Parameters:
  City: {Type: String, Default: 東京}
Mappings:
  Codes: {東京: {Code: tyo}, 大阪: {Code: osa}}
Conditions:
  IsOsaka: !Equals [!Ref City, 大阪]
Resources:
  Feed:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: é
      TopicName: !Sub ["${AWS::StackName}-${Code}", {Code: !FindInMap [Codes, !Ref City, Code]}]
  Group:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: !Sub "für ${City}?", Tags: [{Key: 色, Value: 赤}]}
  Osaka: {Type: AWS::SNS::Topic, Condition: IsOsaka}
"""


def test_text_that_comes_back_as_question_marks_may_be_replaced_where_a_change_would_replace(deploy):
    stack = deploy({"root": CITIES})
    rows = stack.plan("-p", "City=東京")["rows"]
    assert {name: row["action"] for name, row in rows.items()} == {"Feed": MAY, "Group": MAY}
    assert [edit["path"] for edit in rows["Feed"]["properties"]] == ["TopicName"]
    assert actions(stack.plan("-p", "City=大阪"))["Feed"] == MAY


def test_such_text_passes_where_it_changes_in_place_and_a_real_question_mark_is_compared(deploy):
    root = "Resources: {Group: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: 'why?', Tags: [%s]}}}"
    stack = deploy({"root": root % "{Key: 色, Value: 赤}"})
    assert actions(stack.plan()) == {}
    assert actions(stack.plan(change=("why?", "how?"))) == {"Group": "replaced"}
    (edit,) = stack.plan(change=("why?", "whyé"))["rows"]["Group"]["properties"]
    assert (edit["action"], "outside ASCII" in edit["doubt"]) == (MAY, True)


def test_a_loop_over_question_marks_asks_for_the_value(deploy):
    root = "Transform: CountMacro\nParameters: {Names: {Type: String}}\n"
    stack = deploy({"root": root + "Resources: {Topic: {Type: AWS::SNS::Topic, ForEach: !Ref Names}}"}, Names="café,b")
    assert actions(stack.plan("-p", "Names=café,b")) == {}
    assert actions(stack.plan("-p", "Names=cafè,b")).popitem()[1] == "removed"
    result = stack.run()
    assert (result.exit_code, "give it with -p Names=VALUE" in result.stderr) == (1, True)


def test_what_sam_made_is_compared_with_what_it_would_make(deploy):
    root = """\
Transform: AWS::Serverless-2016-10-31
Resources:
  Fn:
    Type: AWS::Serverless::Function
    Properties: {Runtime: python3.13, Handler: index.handler, InlineCode: first, AutoPublishAlias: live}
"""
    stack = deploy({"root": root})
    assert actions(stack.plan()) == {}
    assert actions(stack.plan(change=("InlineCode: first", "CodeUri: src/"))) == dict.fromkeys(
        ["Fn", "FnVersion", "FnAliaslive"], "changed"
    )
    assert actions(stack.plan(change=("live", "live, Role: other")))["FnRole"] == "removed"


def test_values_that_language_extensions_wrote_into_a_child_are_no_change(deploy, deployed_macro):
    def write_in(event):
        text = json.dumps(event["fragment"]).replace(
            '{"Ref": "Name"}', json.dumps(event["templateParameterValues"]["Name"])
        )
        return {"requestId": event["requestId"], "status": "success", "fragment": json.loads(text)}

    root = """\
Resources:
  News: {Type: AWS::SNS::Topic, Properties: {TopicName: !Sub "${AWS::StackName}-news"}}
  Child:
    Type: AWS::CloudFormation::Stack
    Properties: {TemplateURL: child.yaml, Parameters: {Name: !GetAtt News.TopicName}}
"""
    child = """\
Transform: AWS::LanguageExtensions
Parameters: {Name: {Type: String}}
Resources: {Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Join ["-", [!Ref Name, jobs]]}}}
"""
    with deployed_macro.macro("AWS::LanguageExtensions", write_in):
        stack = deploy({"root": root, "child": child})
    assert actions(stack.plan()) == {}
    assert actions(stack.plan(change=("-news", "-olds")))["Child/Queue"] in ("replaced", MAY)
    assert actions(stack.plan(change=("jobs", "work"))) == {"Child/Queue": "replaced"}


NAMES = """\
Transform: CountMacro
Parameters: {Names: {Type: String}}
Resources:
  Topic: {Type: AWS::SNS::Topic, ForEach: {In: !Ref Names}, Properties: {DisplayName: first}}
"""
PASSES_NAMES = """\
Parameters: {Names: {Type: String}}
Resources:
  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml, Parameters: {Names: !Ref Names}}}
"""


def test_a_child_that_loops_over_question_marks_asks_for_the_value(deploy):
    stack = deploy({"root": PASSES_NAMES, "child": NAMES}, Names="Zürich,東京,b")
    data = stack.plan()
    assert (actions(data), "-p Names=VALUE" in data["stderr"]) == ({"Child": MAY}, True)
    assert actions(stack.plan("-p", "Names=Zürich,東京,b")).keys() <= {"Child"}
    assert "removed" in actions(stack.plan("-p", "Names=Zürich,大阪,b")).values()

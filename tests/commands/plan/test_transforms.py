"""What `plan` makes of includes, other macros and `Fn::ForEach`."""

import pytest

from tests.support.command_line import actions, invoke, plan, write

MAY = "may be replaced"
INCLUDE = "{Name: AWS::Include, Parameters: {Location: !Sub 's3://parts/${Part}.yaml'}}"
BODY = """\
Parameters: {Part: {Type: String, Default: v1}}
Mappings:
  Names: {a: {b: c}}
Conditions:
  Never: !Equals [a, b]
Resources:
  Store: {Type: AWS::S3::Bucket}
"""
PLACES = {
    "in the list": f"Transform: [CountMacro, {INCLUDE}]\n{BODY}",
    "alone": f"Transform: {INCLUDE}\n{BODY}",
    "a macro": f"Transform: {INCLUDE.replace('AWS::Include', 'Theirs')}\n{BODY}",
    "at the top": f"Fn::Transform: {INCLUDE}\n{BODY}",
    "under Resources": f"{BODY}  Fn::Transform: {INCLUDE}\n",
    "under Conditions": BODY.replace("Conditions:", f"Conditions:\n  Fn::Transform: {INCLUDE}"),
    "in a mapping": BODY.replace("{b: c}", f"{{Fn::Transform: {INCLUDE}}}"),
    "in the resource": BODY.replace("Bucket", f"Bucket, Fn::Transform: {INCLUDE}"),
    "in its properties": BODY.replace("Bucket", f"Bucket, Properties: {{Fn::Transform: {INCLUDE}}}"),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_transform_that_comes_goes_or_changes_may_replace(tmp_path, place):
    template = PLACES[place]
    assert actions(plan(tmp_path, template, template)) == {}
    for old, new in (BODY, template), (template, BODY), (template, template.replace("Default: v1", "Default: v2")):
        assert actions(plan(tmp_path, old, new))["Store"] == MAY


@pytest.mark.parametrize(
    ("place", "part"),
    [("under Resources", "Store: {Type: AWS::S3::Bucket, Properties: {%s}}"), ("in its properties", "%s")],
)
@pytest.mark.parametrize(("text", "code"), [("BucketName: 'a'", 0), ("BucketName: b", 3)])
def test_a_local_include_is_compared_by_its_content(tmp_path, place, part, text, code):
    template = PLACES[place].replace("!Sub 's3://parts/${Part}.yaml'", "part.yaml")
    old, new = (write(tmp_path / side, "t.yaml", template) for side in ("old", "new"))
    write(old.parent, "part.yaml", part % "BucketName: a")
    write(new.parent, "part.yaml", part % text)
    assert invoke("plan", new, "--from", old).exit_code == code


def test_the_order_of_macros_counts_but_not_their_spelling(tmp_path):
    old = f"Transform: [One, Two]\n{BODY}"
    assert actions(plan(tmp_path, old, old.replace("One, Two", "Two, One"))) == {"Store": MAY}
    assert actions(plan(tmp_path, old, old.replace("One,", "{Name: One}, AWS::LanguageExtensions,"))) == {}


@pytest.mark.parametrize("ours", ["CountMacro", "AWS::LanguageExtensions", "AWS::Serverless-2016-10-31"])
def test_a_macro_that_moves_past_one_that_is_applied_here_may_replace(tmp_path, ours):
    alone, first, last = (f"Transform: [{each}]\n{BODY}" for each in ("Theirs", f"Theirs, {ours}", f"{ours}, Theirs"))
    assert actions(plan(tmp_path, first, last)) == actions(plan(tmp_path, last, first)) == {"Store": MAY}
    assert actions(plan(tmp_path, alone, first)) == actions(plan(tmp_path, alone, last)) == {}


def looped(body):
    return f"""\
Conditions: {{Isab: !Equals [a, a]}}
Resources:
  Topicab: {{Type: AWS::SNS::Topic}}
  Fn::ForEach::Queues: [X, [ab], {{"Queue&{{X}}": {{Type: AWS::SQS::Queue, {body}}}}}]
"""


@pytest.mark.parametrize(
    ("written", "deployed"),
    [
        ('"q-${X}"', '"q-${X}"'),
        ('!Join ["-", [q, "${X}"]]', '"q-${X}"'),
        ('!If ["Is${X}", "${X}", other]', '"${X}"'),
        ('!Sub "q-${X}"', "q-ab"),
        ('!Sub "${!X}"', '"${X}"'),
        ("!Ref X", "ab"),
        ('{Ref: !Sub "Topic${X}"}', "!Ref Topicab"),
        ('!GetAtt [!Sub "Topic${X}", TopicName]', "!GetAtt Topicab.TopicName"),
    ],
)
def test_fn_for_each_fills_in_keys_and_functions_but_not_plain_text(tmp_path, written, deployed):
    plain = looped("").partition("  Fn::ForEach")[0]
    plain += f"  Queueab: {{Type: AWS::SQS::Queue, Properties: {{QueueName: {deployed}}}}}"
    assert actions(plan(tmp_path, looped(f"Properties: {{QueueName: {written}}}"), plain)) == {}


def test_a_key_that_fn_for_each_gives_twice_is_an_error(tmp_path):
    path = write(tmp_path, "t.yaml", looped("").replace("[ab]", "[ab, a-b]"))
    result = invoke("plan", path, "--from", path)
    assert (result.exit_code, "gives the key Queueab twice" in result.stderr) == (1, True)

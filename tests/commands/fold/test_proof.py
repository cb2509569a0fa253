"""The proof accepts a text only if it deploys the same for every value. These folds are written by hand."""

import ast
from pathlib import Path

import pytest

from count_macro.commands.fold import proof
from count_macro.commands.fold.proof import Proof, Unproved
from count_macro.commands.fold.run import Options, fold
from count_macro.documents.reader import parse_template
from count_macro.reporting.findings import InputError
from tests.support.folding import QUEUES, folding, section

HEAD = """\
Parameters:
  Size: {Type: Number, Default: 2}
Conditions:
  Wanted: !Equals [!Ref Size, 2]
"""
BODY = """\
    Type: AWS::SQS::Queue
    Properties: {DelaySeconds: 1, Fifo: true, Tags: [a, b], Name: !Sub plain, Arn: !GetAtt Topic.Arn}
    DependsOn: Topic
"""
TAIL = "  Topic: {Type: AWS::SNS::Topic}  # paged at night\n"
ORIGINAL = f"{HEAD}Resources:\n  Queue1:\n{BODY}  Queue2:\n{BODY}{TAIL}"
RIGHT = f"Transform: CountMacro\n{HEAD}Resources:\n  Queue:\n    ForEach: {{Count: 2}}\n{BODY}{TAIL}"


def prove(original, edited):
    return Proof(parse_template(original, "t.yaml"), None).check(edited)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("DelaySeconds: 1, Fifo: true", "Fifo: true, DelaySeconds: 1"),
        ("!GetAtt Topic.Arn", "{Fn::GetAtt: Topic.Arn}"),
    ],
)
def test_only_the_order_of_keys_and_the_form_of_get_att_do_not_count(old, new):
    edited = RIGHT.replace(old, new)
    assert prove(ORIGINAL, edited).source.text == edited


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Count: 2", "Count: 1", "change Resources.Queue2"),
        ("Count: 2", "Count: 3", "change Resources.Queue3"),
        ("Count: 2", "Count: 2, Start: 0", "change Resources.Queue2"),
        ("  Queue:", "  Queues:", "change Resources.Queue1"),
        ("DelaySeconds: 1", "DelaySeconds: !Ref Each", "change Resources.Queue2.Properties.DelaySeconds"),
        ("DelaySeconds: 1", "DelaySeconds: '1'", "DelaySeconds"),
        ("DelaySeconds: 1", "DelaySeconds: 1.0", "DelaySeconds"),
        ("Fifo: true", "Fifo: 1", "Fifo"),
        ("Fifo: true", "Fifo: true, Other: null", "Other"),
        ("[a, b]", "[b, a]", "Tags.0"),
        ("!Sub plain", "plain", "Name"),
        ("DependsOn: Topic", "DependsOn: [Topic]", "DependsOn"),
        ("Default: 2", "Default: 3", "Parameters.Size.Default"),
        ("Count: 2", "Count: !Ref Size", "depends on Size"),
        ("Count: 2", "Count: 2, Where: Wanted", "depends on Size"),
        ("Count: 2", "Count: 2, Where: !Not [!Equals [!Ref AWS::Region, mars]]", "depends on AWS::Region"),
        ("Count: 2", "Count: 2, Where: !Not [!Equals [!Ref AWS::AccountId, '1']]", "depends on AWS::AccountId"),
        ("Count: 2", "Count: two", "would refuse"),
        ("Count: 2}", "Count: 2", "would not read"),
        ("Transform: CountMacro\n", "", "first transform"),
        ("CountMacro", "[CountMacro, AWS::LanguageExtensions]", "change Transform"),
        ("# paged at night", "", "comment would be lost"),
    ],
)
def test_a_wrong_fold_is_rejected(old, new, reason):
    assert old in RIGHT
    with pytest.raises(Unproved, match=reason):
        prove(ORIGINAL, RIGHT.replace(old, new))


def test_the_proof_imports_nothing_that_proposes_loops():
    imports = [
        node for node in ast.walk(ast.parse(Path(proof.__file__).read_text())) if isinstance(node, ast.ImportFrom)
    ]
    assert [node.module for node in imports if node.level == 1] == ["editing.spans"]


WAITING = """
    Topic@:
      Type: AWS::SNS::Topic
      Condition: Wanted
      Properties:
        FifoTopic: true
        TracingConfig: Active
    Waiter@:
      Type: AWS::EC2::EIP
      Condition: Wanted
      DependsOn: Topic@
"""


def test_a_loop_that_cannot_be_proved_is_left_out_with_the_reason_and_the_others_stay():
    done = folding(HEAD + QUEUES + section("", WAITING, [1, 2, 3]))
    assert [loop.name for loop in done.loops] == ["Queue", "Topic"]
    assert [each.name for each in done.left_out] == ["Waiter"]
    assert "depends on Size" in done.left_out[0].reason


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (HEAD, "  Topic: {Type: AWS::SNS::Topic, Count: !Ref Size}\n", "depends on Size"),
        ("", "  Topic: {Type: AWS::SNS::Topic, Count: 2}\n", "listing it would change Resources.Topic"),
        ("", "  Topic: {Type: AWS::SNS::Topic, Count: many}\n", "would refuse the template"),
        ("Transform: [AWS::LanguageExtensions, CountMacro]\n", "", "List CountMacro first"),
        (
            "",
            "  Fn::Transform: {Name: AWS::Include, Parameters: {Location: more.yaml}}\n",
            "Fn::Transform at Resources",
        ),
    ],
)
def test_where_nothing_can_be_proved_it_says_why(before, after, reason):
    done = folding(before + QUEUES + after)
    assert done.loops == []
    assert reason in done.refusal


def test_a_fault_in_a_loop_that_is_already_there_is_an_error_at_its_line():
    with pytest.raises(InputError) as error:
        folding("Transform: CountMacro\nResources:\n  Topic: {Type: AWS::SNS::Topic, Count: many}\n")
    assert error.value.findings[0].line == 3


def test_loops_that_need_a_value_are_left_out_together_without_a_proof_for_each(monkeypatch):
    texts, check = [], Proof.check
    monkeypatch.setattr(Proof, "check", lambda proof, text: texts.append(text) or check(proof, text))
    groups = (WAITING.replace("Topic@", f"{n}Topic@").replace("Waiter", f"{n}Waiter") for n in "ABCDEFGH")
    entries = "".join(section("", each.replace("::E", f"::E{n}"), [1, 2, 3]) for n, each in enumerate(groups))
    assert len(fold(parse_template(f"{HEAD}Resources:\n{entries}", "t.yaml"), Options()).left_out) == 8
    assert len(texts) <= 3

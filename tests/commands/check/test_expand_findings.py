"""`expand` prints check's own findings, and refuses a result that would be wrong in silence."""

import pytest

from tests.support.command_line import invoke, write


def expand(tmp_path, entry):
    template = write(tmp_path, "t.yaml", f"Transform: CountMacro\nResources: {{It: {{{entry}}}}}")
    return invoke("expand", template, "-o", tmp_path / "out.yaml")


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ("ForEach: [se, no]", "retyped-item"),
        ("ForEach: {In: {a: {Retian: true}}, Defaults: {Retain: false}}", "unread-field"),
        ("Properties: {TopicName: 'a-${Each}'}", "out-of-reach"),
    ],
)
def test_a_wrong_result_is_not_written_unless_the_rule_is_ignored(tmp_path, entry, rule):
    result = expand(tmp_path, f"Type: AWS::SNS::Topic, {entry}")
    assert (result.exit_code, rule in result.stderr, (tmp_path / "out.yaml").exists()) == (1, True, False)
    result = expand(
        tmp_path, f"Type: AWS::SNS::Topic, {entry}, Metadata: {{cfn-lint: {{config: {{ignore_checks: [{rule}]}}}}}}"
    )
    assert (result.exit_code, result.stderr) == (0, "")


def test_what_aws_would_refuse_is_a_warning(tmp_path):
    result = expand(tmp_path, "Type: AWS::SNS::Topic, Count: 2, Properties: {TopicName: a}")
    assert (result.exit_code, "warning" in result.stderr, "shared-name" in result.stderr) == (0, True, True)


def test_what_expanding_mends_is_not_said(tmp_path):
    result = expand(tmp_path, "Type: AWS::Lambda::Function, Count: 2, Properties: {Code: 'src/${Each}'}")
    assert (result.exit_code, result.stderr) == (0, "")

"""A finding on a value that came from a record is shown at that record's row."""

import pytest

BY_KEY = "In:\n        a: {Delay: 5}\n        b: {Delay: 5000}\n        c: {Delay: 5000}"
LISTED = """In:
        - {N: a, Delay: 5}
        - {N: b, Delay: 5000}
        - {N: c, Delay: 5000}
      Key: !Ref Each.N"""
NAMED = "In:\n        a: {Name: a}\n        b: {Name: b b}\n        c: {Name: c c}"


def lines(cli, options, properties, kind="SQS::Queue", more=""):
    head = f"Transform: CountMacro\nResources:\n  It:\n    Type: AWS::{kind}\n    ForEach:\n"
    cli.write(f"{head}      {options}\n    Properties: {{{properties}}}\n{more}")
    return [each["line"] for each in cli.check("t.yaml", code=1)]


@pytest.mark.parametrize(
    ("options", "properties", "expected"),
    [
        (BY_KEY, "DelaySeconds: !Ref Each.Delay", [8, 9]),
        (LISTED, "DelaySeconds: !GetAtt Each.Delay", [8, 9]),
        (BY_KEY, "DelaySeconds: !Ref Each.Delay * 2", [8, 9]),
        (BY_KEY + "\n      Let: {Seconds: !Ref Each.Delay}", "DelaySeconds: !Ref Seconds", [8, 9]),
        (
            BY_KEY.replace("{Delay: 5}", "{}") + "\n      Defaults: {Delay: 5000}",
            "DelaySeconds: !Ref Each.Delay",
            [8, 9, 11],
        ),
        (BY_KEY, "DelaySeconds: 5000", [10]),
        (BY_KEY, "DelaySeconds: !Ref Each.Delay * 1000", [10]),
        (BY_KEY, "Delay: !Ref Each.Delay", [10]),
    ],
)
def test_a_value_that_cfn_lint_refuses(cli, options, properties, expected):
    assert lines(cli, options, properties) == expected


def test_a_field_inside_text(cli):
    assert lines(cli, NAMED, "RepositoryName: 'app-${Each.Name}'", "ECR::Repository") == [8, 9]


def test_a_record_in_mappings(cli):
    mappings = "Mappings:\n  M:\n    a: {Delay: 1}\n    b: {Delay: 5000}"
    assert lines(cli, "In: !FindInMap [M]", "DelaySeconds: !Ref Each.Delay", more=mappings) == [11]


def test_a_record_of_an_inner_loop(cli):
    tags = "Tags: [{ForEach: {As: Tag, In: [\n      {K: a},\n      {K: ''}]},\n      Key: !Ref Tag.K, Value: v}]"
    assert set(lines(cli, "Count: 1", tags, "ECR::Repository")) == {9}


def test_a_clash_is_shown_at_the_later_record(cli):
    assert lines(cli, BY_KEY, "QueueName: 'q-${Each.Delay}'") == [9]


def test_a_record_in_a_data_file(cli):
    cli.write("mail: {Delay: 1}\norders: {Delay: 5000}\n", "queues.yaml")
    include = "In: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: queues.yaml}}}"
    assert lines(cli, include, "DelaySeconds: !Ref Each.Delay") == [2]
    (found,) = cli.check("t.yaml", code=1)
    assert (found["file"], found["path"][-1], found["copy"]) == ("queues.yaml", "DelaySeconds", "ItOrders")

"""Limits that loops reach, and policies that they leave empty."""

import pytest

HEAD = """\
Parameters: {Arns: {Type: CommaDelimitedList, Default: ""}}
Conditions: {Some: !Not [!Equals [!Join ["", !Ref Arns], ""]]}
Resources:
  Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Arns}
  Idle: {Type: AWS::SQS::Queue, Count: 1, Condition: Some}
"""
NOTHING = "[{ForEach: !Ref Arns, Yield: !Ref Each}]"


def policy(statements, beside=""):
    document = f"{{PolicyDocument: {{Statement: {statements}}}}}"
    return f"{HEAD}  It: {{Type: AWS::IAM::ManagedPolicy, {beside} Properties: {document}}}"


@pytest.mark.parametrize(
    ("statements", "field"),
    [
        (f"[{{Action: a, Resource: {NOTHING}}}]", "Resource"),
        ("{Action: a, Resource: !Ref Queue(*)}", "Resource"),
        ("[{Action: a, Resource: !Ref Idle(*)}]", "Resource"),
        (f"[{{Action: {NOTHING}, Resource: a}}]", "Action"),
        (f"[{{Action: a, Principal: {{AWS: {NOTHING}}}}}]", "Principal"),
        ("[{ForEach: !Ref Arns, Action: a, Resource: !Ref Each}]", "Statement"),
    ],
)
def test_a_policy_that_a_loop_leaves_empty(findings, statements, field):
    (found,) = findings(policy(statements))
    assert (found.rule, found.severity, found.line) == ("empty-policy", "error", 6)
    assert f"this {field} empty" in found.cause
    assert findings(policy(statements, "Condition: Some,")) == []


@pytest.mark.parametrize(
    "statements",
    [
        f"[{{Action: a, Resource: b}}, !If [Some, {{Action: a, Resource: {NOTHING}}}, !Ref AWS::NoValue]]",
        "[{Action: a, Resource: [b, !Ref Queue(*)]}]",
        "[{Action: a, Resource: []}]",
    ],
)
def test_a_statement_that_is_left_out_or_not_the_loops_passes(findings, statements):
    assert findings(policy(statements)) == []


def statements(count):
    return f"{{Statement: [{{ForEach: {{Count: {count}, Start: 100}}, Resource: '{'x' * 81}${{Each}}'}}]}}"  # 100 each.


@pytest.mark.parametrize(
    ("kind", "properties", "fits", "limit"),
    [
        ("IAM::ManagedPolicy", "PolicyDocument: DOC", 61, "6,144"),
        ("IAM::Role", "Policies: [{PolicyDocument: DOC}]", 102, "10,240"),
        ("IAM::Role", "Policies: [{PolicyDocument: DOC}, {PolicyDocument: DOC}]", 51, "10,240"),
        ("IAM::Policy", "Users: [a], PolicyDocument: DOC", 20, "2,048"),
        ("IAM::GroupPolicy", "GroupName: a, PolicyDocument: DOC", 51, "5,120"),
        ("Serverless::Function", "Policies: [DOC]", 102, "10,240"),
    ],
)
def test_a_policy_that_a_loop_makes_too_long(findings, kind, properties, fits, limit):
    def rules(count):
        body = properties.replace("DOC", statements(count))
        found = findings(f"Resources: {{It: {{Type: 'AWS::{kind}', Properties: {{{body}}}}}}}")
        assert all(limit in each.cause for each in found)
        return [each.rule for each in found]

    assert (rules(fits // 2), rules(fits), rules(fits + 1)) == ([], ["near-limit"], ["over-limit"])


@pytest.mark.parametrize(("count", "rules"), [(10, []), (30, ["near-limit"]), (90, ["over-limit"])])
def test_a_trust_policy_is_an_error_only_past_a_raised_quota(findings, count, rules):
    role = f"Type: AWS::IAM::Role, Properties: {{AssumeRolePolicyDocument: {statements(count)}}}"
    assert [found.rule for found in findings(f"Resources: {{It: {{{role}}}}}")] == rules


def test_copies_of_an_inline_policy_count_against_their_one_role(findings):
    template = f"""
        Resources:
          Role: {{Type: AWS::IAM::Role, Count: 1}}
          It:
            Type: AWS::IAM::RolePolicy
            ForEach: {{Count: 11, As: N}}
            Properties: {{RoleName: !Ref Role1, PolicyName: 'p${{N}}', PolicyDocument: {statements(10)}}}
    """
    assert [found.rule for found in findings(template)] == ["over-limit"]
    assert findings(template.replace("!Ref Role1", "'role-${N}'")) == []


def test_arns_that_are_not_known_yet_give_a_warning(findings):
    template = policy("[{Action: a, Resource: !GetAtt Many(*).Arn}]") + "\n  Many: {Type: AWS::SQS::Queue, Count: 100}"
    assert [found.rule for found in findings(template)] == ["near-limit"]


@pytest.mark.parametrize(
    ("entry", "near"),
    [
        ("Type: AWS::SNS::Topic", 450),
        ("Type: AWS::Serverless::Function, Properties: {InlineCode: a, Handler: a, Runtime: python3.13}", 225),
    ],
)
def test_a_stack_near_its_limit(findings, entry, near):
    transform = "[CountMacro, AWS::Serverless-2016-10-31]"
    (found,) = findings(f"Resources: {{It: {{{entry}, Count: {near}}}}}", transform)
    assert (found.rule, found.severity, found.path) == ("near-limit", "warning", ("Resources", "It"))
    assert findings(f"Resources: {{It: {{{entry}, Count: {near - 1}}}}}", transform) == []


@pytest.mark.parametrize(
    ("loop", "name", "expected"),
    [
        ("Count: 60", "/a/${Each}", []),
        ("Count: 61", "/a/${Each}", [("too-many-references", "error")]),
        ("Count: 61", "/${AWS::StackName}/${Each}", [("too-many-references", "error")]),
        ("Count: 61", "/a", [("many-references", "warning")]),
        ("Count: 61, Condition: Never", "/a/${Each}", [("many-references", "warning")]),
    ],
)
def test_more_than_sixty_dynamic_references(findings, loop, name, expected):
    found = findings(f"""
        Conditions: {{Never: !Equals [a, b]}}
        Resources:
          It: {{Type: Custom::It, {loop}, Properties: {{Value: !Sub "{{{{resolve:ssm:{name}}}}}"}}}}
    """)
    assert [(each.rule, each.severity) for each in found] == expected
    assert all(each.path == ("Resources", "It") for each in found)

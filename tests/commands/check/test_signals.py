"""Signals that would go astray or be miscounted."""

import re

import pytest


def waiting(count, loop="Count: 3", extra=""):
    return f"""
        Resources:
          Handle: {{Type: AWS::CloudFormation::WaitConditionHandle}}
          Web: {{Type: AWS::EC2::Instance, {loop}, Properties: {{UserData: !Sub "cfn-signal '${{Handle}}'"}}}}
          Ready: {{Type: AWS::CloudFormation::WaitCondition, Properties: {{Handle: !Ref Handle, {count}}}}}
        {extra}
    """


@pytest.mark.parametrize(
    ("template", "effect"),
    [
        (waiting(""), "ends before all have succeeded"),
        (waiting("Count: '2'"), "ends before all have succeeded"),
        (waiting("Count: 4"), "waits until it times out"),
    ],
)
def test_a_wait_condition_that_miscounts_its_copies(findings, template, effect):
    (found,) = findings(template)
    assert (found.rule, found.line) == ("signal-count", 4)
    assert effect in found.cause
    assert findings(waiting(re.search(r"Count: \{.*\}", found.fix)[0].replace("!Ref Web(*)", "!Ref 'Web(*)'"))) == []


@pytest.mark.parametrize(
    "template",
    [
        waiting("Count: 3"),
        waiting("", "Count: 1"),
        waiting("Count: 4", "Metadata: {}"),
        waiting("Count: 4", extra="Outputs: {Url: {Value: !Ref Handle}}"),
        waiting("Count: !Ref N", extra="Parameters: {N: {Type: Number}}"),
        waiting("").replace("Handle}\n", "Handle, Count: 3}\n").replace("WaitCondition,", "WaitCondition, Count: 3,"),
    ],
)
def test_a_count_that_may_be_right_passes(findings, template):
    assert findings(template) == []


def test_a_creation_policy_counts_signals_too(findings):
    (found,) = findings("""
        Resources:
          Web: {Type: AWS::EC2::Instance, Count: 2, Properties: {UserData: cfn-signal --resource Ready}}
          Ready: {Type: AWS::CloudFormation::WaitCondition, CreationPolicy: {ResourceSignal: {Timeout: PT5M}}}
    """)
    assert "Ready has a Count of 1, but is signalled by 2: Web1, Web2." in found.cause


def test_plain_instances_and_other_loops_count_too(findings):
    main = "  Main: {Type: AWS::EC2::Instance, Properties: {UserData: !Ref Handle}}"
    (found,) = findings(waiting("Count: 3", extra=main))
    assert ("by 4: Web1, Web2, Web3, Main." in found.cause, found.fix) == (True, "Write Count: 4.")
    assert findings(waiting("Count: 4", extra=main)) == []


def test_copies_signal_through_their_launch_template(findings):
    template = """
        Resources:
          Handle: {Type: AWS::CloudFormation::WaitConditionHandle}
          Launch: {Type: AWS::EC2::LaunchTemplate, Properties: {LaunchTemplateData: {UserData: !Ref Handle}}}
          Web: {Type: AWS::EC2::Instance, Count: 3, Properties: {LaunchTemplate: {LaunchTemplateId: !Ref Launch}}}
          Ready: {Type: AWS::CloudFormation::WaitCondition, Properties: {Handle: !Sub "${Handle}", Count: 1}}
    """
    (found,) = findings(template)
    assert "signalled by 3: Web1, Web2, Web3." in found.cause
    assert findings(template.replace("Count: 1", "Count: 3")) == []


@pytest.mark.parametrize(("name", "loop"), [("Group1", "Count: 2"), ("Group", "ForEach: {Count: 2, Keep: Group}")])
def test_a_shared_launch_template_that_signals_one_copy_leaves_the_others_waiting(findings, name, loop):
    group = f"{loop}, CreationPolicy: {{ResourceSignal: {{}}}}, Properties: {{LaunchConfigurationName: !Ref Launch}}"
    (found,) = findings(launching(f"cfn-signal --resource {name}", group))
    assert (found.rule, found.line) == ("stale-name", 2)
    assert "no signal for Group2," in found.cause
    assert findings(launching("cfn-signal --resource Group", group, found.fix.split("`")[1] + ",")) == []


def launching(script, loop="Count: 2", own_loop=""):
    return f"""
        Resources:
          Launch: {{Type: AWS::EC2::LaunchTemplate, {own_loop} Properties: {{UserData: {script}}}}}
          Group: {{Type: AWS::AutoScaling::AutoScalingGroup, {loop}}}
    """


@pytest.mark.parametrize(
    "script",
    [
        "cfn-signal --resource Group",
        "!Sub 'cfn-init -s ${AWS::StackName} -r Group'",
        "!Join [' ', [cfn-signal, --resource, Group]]",
        "!Join ['', ['cfn-signal ', !Ref AWS::Region, ' -r ', Group, ' -v']]",
        "[cfn-signal, -r, Group]",
        "!Sub ['cfn-signal -r ${Name} -v', {Name: Group}]",
        "path=Resources.Group.Metadata",
    ],
)
def test_under_the_name_count_a_script_keeps_a_replaced_name(findings, script):
    (found,) = findings(launching(script), "Count")
    assert (found.rule, found.line) == ("stale-name", 2)
    assert "replaces with Group1, Group2." in found.cause


@pytest.mark.parametrize(
    ("script", "loop"),
    [
        ("cfn-signal --resource Group1", "Count: 2"),
        ("cp -r Group /srv", "Count: 2"),
        ("!Join ['', [cfn-signal --resource Group, !Ref AWS::Region]]", "Count: 2"),
    ],
)
def test_a_name_that_exists_or_is_no_resources_passes(findings, script, loop):
    assert findings(launching(script, loop), "Count") == []

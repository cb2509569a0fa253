"""`plan --from` follows nested stacks, and none of them can hide a loss."""

import json

import pytest

from count_macro.analysis.nested.templates import TooManyResources, nested_templates
from count_macro.inputs.loader import Inputs
from tests.support.command_line import actions, invoke, write

MAY = "may be replaced"
SHARDS = """\
Transform: CountMacro
Parameters: {Tenants: {Type: CommaDelimitedList, Default: "a,b,c"}}
Resources:
  Shard:
    Type: AWS::CloudFormation::Stack
    ForEach: {Count: 2, Start: 0, As: N}
    Properties:
      TemplateURL: parts/child.yaml
      Parameters:
        Tenants: !Join [",", {ForEach: {In: !Ref Tenants, Where: !Ref Each::Index / 2 == N}, Yield: !Ref Each}]
"""
TABLES = """\
Transform: CountMacro
Parameters: {Tenants: {Type: CommaDelimitedList, Default: x}, Other: {Type: String, Default: o}}
Resources:
  Table: {Type: AWS::DynamoDB::Table, ForEach: !Ref Tenants, Properties: {TableName: "data-${Each}"}}
"""
QUEUE = """\
Parameters: {Name: {Type: String, Default: jobs}}
Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref Name}}
Outputs:
  Arn: {Value: !GetAtt Queue.Arn}
  Name: {Value: !Ref Name}
"""
ROOT = """\
Parameters:
  Open: {Type: String}
  Env: {Type: String, Default: prod}
Conditions:
  IsProd: !Equals [!Ref Env, prod]
  IsTest: !Equals [!Ref Env, test]
  IsOpen: !Equals [!Ref Open, x]
Resources:
  Topic: {Type: AWS::SNS::Topic, Properties: {TopicName: news}}
"""


def stack(parameters="", attributes="", name="Child", url="child.yaml"):
    properties = f"TemplateURL: {url}, Parameters: {{{parameters}}}"
    return f"  {name}: {{Type: AWS::CloudFormation::Stack, {attributes} Properties: {{{properties}}}}}\n"


@pytest.fixture
def run_plan(tmp_path):
    """Plans between two folders. The new one has the old one's files, but for the `edits`, and `change` in all."""

    def run(files, edits=None, *options, change=("", "")):
        for folder, texts in (("old", files), ("new", files | (edits or {}))):
            for name, text in texts.items():
                if text is not None:
                    write(tmp_path / folder, f"{name}.yaml", text.replace(*change) if folder == "new" else text)
        return invoke("plan", tmp_path / "new/root.yaml", "--from", tmp_path / "old/root.yaml", *options)

    return run


@pytest.fixture
def plan(run_plan):
    def planned(files, edits=None, *options, **keywords):
        result = run_plan(files, edits, "--format", "json", *options, **keywords)
        assert result.exit_code in (0, 3), result.stderr
        assert "hunter" not in (result.stdout + result.stderr).lower()
        data = json.loads(result.stdout)
        assert result.exit_code == (3 if set(actions(data).values()) - {"added", "changed"} else 0)
        return data | {"stderr": result.stderr, "rows": {each["name"]: each for each in data["resources"]}}

    return planned


def test_one_more_tenant_loses_nothing(plan):
    data = plan({"root": SHARDS, "parts/child": TABLES}, change=("a,b,c", "a,b,c,d"))
    assert actions(data) == {"Shard1": "changed", "Shard1/TableD": "added"}
    assert (data["rows"]["Shard1/TableD"]["keys"], data["total"]["unchanged"], data["stderr"]) == (["d"], 4, "")


def test_a_tenant_that_changes_shards_moves_and_is_lost(plan):
    data = plan({"root": SHARDS.replace("a,b,c", "a,b,c,d"), "parts/child": TABLES}, change=("a,b,c,d", "b,c,d"))
    gone = {name for name, action in actions(data).items() if action == "removed"}
    assert gone == {"Shard0/TableA", "Shard1/TableC"}
    assert "moves to Shard0/TableC" in data["rows"]["Shard1/TableC"]["reason"]
    assert "moves from Shard1/TableC" in data["rows"]["Shard0/TableC"]["reason"]
    assert data["rows"]["Shard1/TableC"]["fate"]["outcome"] == "deleted"


def test_a_resource_that_goes_from_the_root_into_a_child_moves(plan):
    old = ROOT + "  Queue: {Type: AWS::SQS::Queue}\n"
    data = plan({"root": old, "child": QUEUE}, {"root": ROOT + stack()})
    assert "moves to Child/Queue" in data["rows"]["Queue"]["reason"]


def test_an_edit_deep_down_is_seen_and_each_path_is_relative_to_its_template(plan):
    middle = "Resources:\n" + stack(name="Inner", url="../leaves/leaf.yaml")
    files = {"root": ROOT + stack(url="parts/middle.yaml"), "parts/middle": middle, "leaves/leaf": QUEUE}
    assert actions(plan(files)) == {}
    assert actions(plan(files, change=("Default: jobs", "Default: work"))) == {"Child/Inner/Queue": "replaced"}


@pytest.mark.parametrize(
    ("old", "new", "action"),
    [
        ("Name: a", "", "replaced"),
        ("Name: jobs", "", None),
        ("Name: a", "Name: !If [IsTest, a, !Ref AWS::NoValue]", "replaced"),
        ("Name: jobs", "Name: !Ref Open", MAY),
        ("Name: !ImportValue a", "Name: !ImportValue b", MAY),
        ("Name: !Ref Open", "Name: !Sub '${Open}'", None),
    ],
)
def test_the_default_counts_only_where_nothing_is_passed(plan, old, new, action):
    data = plan({"root": ROOT + stack(old), "child": QUEUE}, {"root": ROOT + stack(new)})
    assert actions(data).get("Child/Queue") == action


@pytest.mark.parametrize(
    ("passed", "expected"), [("!Ref Open", {}), ("!If [IsOpen, a, !Ref AWS::NoValue]", {"Child/Queue": MAY})]
)
def test_a_new_default_counts_where_a_value_may_be_absent(plan, passed, expected):
    files = {"root": ROOT + stack(f"Name: {passed}"), "child": QUEUE}
    assert actions(plan(files, change=("Default: jobs", "Default: work"))) == expected


def test_a_replacement_spreads_in_through_a_parameter_and_out_through_an_output(plan):
    root = ROOT + stack("Name: !GetAtt Child.Outputs.Arn", name="Sibling") + stack("Name: !Ref Topic")
    root += "  Reader: {Type: AWS::SNS::Topic, Properties: {TopicName: !Sub '${Sibling.Outputs.Arn}'}}\n"
    replaced = dict.fromkeys(["Topic", "Child/Queue", "Sibling/Queue", "Reader"], "replaced")
    found = actions(plan({"root": root, "child": QUEUE}, change=("news", "olds")))
    assert found == replaced | {"Child": "changed", "Sibling": "changed"}


def test_a_harmless_change_in_a_child_does_not_reach_its_readers(plan):
    root = ROOT + stack() + stack("Name: !GetAtt Child.Outputs.Arn", name="Sibling")
    found = actions(plan({"root": root, "child": QUEUE}, change=("QueueName:", "DelaySeconds: 1, QueueName:")))
    assert found == {"Child/Queue": "changed", "Sibling/Queue": "changed"}


def test_a_known_output_feeds_the_loops_of_a_sibling(plan):
    root = ROOT + stack("Tenants: !GetAtt Child.Outputs.Name", name="Data", url="tables.yaml") + stack("Name: 'a,b'")
    assert (
        actions(plan({"root": root, "child": QUEUE, "tables": TABLES}, change=("a,b", "a")))["Data/TableB"] == "removed"
    )


def test_a_list_of_ids_keeps_its_members_apart(plan):
    child = QUEUE.replace("Type: String", "Type: CommaDelimitedList").replace("!Ref Name", "!Select [0, !Ref Name]")
    files = {"root": ROOT + stack("Name: !Join [', ', [!Ref Topic, a]]"), "child": child}
    assert actions(plan(files, change=("Topic, a]", "Topic, a, b]"))) == {"Child": "changed"}
    assert actions(plan(files, change=("news", "olds")))["Child/Queue"] == "replaced"


@pytest.mark.parametrize(
    ("old", "new", "action"),
    [
        ("IsProd", "IsTest", "removed"),
        ("IsProd", "IsOpen", "may be removed"),
        ("IsOpen", "IsTest", "removed"),
        ("IsTest", "IsProd", "added"),
        ("IsOpen", "IsOpen", None),
    ],
)
def test_the_condition_of_a_stack_holds_for_all_in_it(plan, old, new, action):
    before, after = (ROOT + stack("", f"Condition: {name},") for name in (old, new))
    found = actions(plan({"root": before, "child": QUEUE}, {"root": after}))
    assert found == (dict.fromkeys(["Child", "Child/Queue"], action) if action else {})


def test_a_condition_on_a_value_that_the_update_moves_may_turn_false(plan):
    child = QUEUE.replace("Queue, Properties: {QueueName: !Ref Name}", "Queue, Condition: Is")
    child += "Conditions: {Is: !Equals [!Ref Name, news]}\n"
    files = {"root": ROOT + stack("Name: !GetAtt Topic.TopicName"), "child": child}
    assert actions(plan(files)) == {}
    assert actions(plan(files, change=("TopicName: news", "TopicName: olds")))["Child/Queue"] == "may be removed"


@pytest.mark.parametrize(
    ("on_stack", "on_queue", "outcome"),
    [
        ("", "", "deleted"),
        ("", "DeletionPolicy: Retain,", "retained"),
        ("DeletionPolicy: Retain,", "", "retained"),
        ("UpdateReplacePolicy: Retain,", "", "deleted"),
    ],
)
def test_a_removed_stack_takes_its_resources_unless_either_is_retained(plan, on_stack, on_queue, outcome):
    child = QUEUE.replace("Queue,", f"Queue, {on_queue}")
    data = plan({"root": ROOT + stack("", on_stack), "child": child}, {"root": ROOT})
    assert actions(data) == {"Child": "removed", "Child/Queue": "removed"}
    assert data["rows"]["Child/Queue"]["fate"]["outcome"] == outcome
    assert "nested stack Child" in data["rows"]["Child/Queue"]["reason"]


def test_the_policy_of_a_stack_that_stays_saves_nothing_in_it(plan):
    files = {"root": ROOT + stack("Tenants: 'a,b'", "DeletionPolicy: Retain,"), "child": TABLES}
    assert plan(files, change=("a,b", "a"))["rows"]["Child/TableB"]["fate"]["outcome"] == "deleted"


@pytest.mark.parametrize(("text", "words"), [(None, "there is no file"), ("Resources: [", "child.yaml:")])
@pytest.mark.parametrize("broken", ["old", "new"])
def test_a_child_that_one_side_cannot_read_may_be_replaced(plan, text, words, broken):
    old, new = (text, QUEUE) if broken == "old" else (QUEUE, text)
    data = plan({"root": ROOT + stack(), "child": old}, {"child": new})
    assert actions(data) == {"Child": MAY}
    assert words in data["rows"]["Child"]["reason"]


@pytest.mark.parametrize(
    "child",
    [
        TABLES,
        "Parameters: {Tenants: {Type: CommaDelimitedList, Default: x}, Other: {Type: String}}\n"
        "Resources: {'Fn::ForEach::T': [T, !Ref Tenants, {'Table${T}': {Type: AWS::DynamoDB::Table}}]}",
    ],
)
def test_loops_over_an_unknown_value_never_fall_back_on_the_default(plan, child):
    files = {"root": ROOT + stack("Tenants: !GetAtt Topic.TopicName, Other: one"), "child": child}
    same = plan(files)
    assert (actions(same), "not compared, stay the same: Child" in str(same["assumptions"])) == ({}, True)
    for change in ("one", "two"), ("DynamoDB::Table", "SQS::Queue"), ("news", "olds"):
        row = plan(files, change=change)["rows"]["Child"]
        assert (row["action"], "not known" in row["reason"]) == (MAY, True)


@pytest.mark.parametrize(
    ("change", "expected"),
    [(("", ""), {}), (("v1", "v2"), {"Child": MAY}), (("Name: a", "Name: b"), {"Child": MAY})],
)
def test_a_remote_template_is_the_same_only_under_the_same_url_and_parameters(plan, change, expected):
    data = plan({"root": ROOT + stack("Name: a", url="'https://b.s3.amazonaws.com/v1.yaml'")}, change=change)
    assert actions(data) == expected
    assert all(words in str(data["assumptions"]) for words in ("not a local file", "[folders]"))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("missing.yaml", {"Child": MAY}),
        ("!Sub '${Open}.yaml'", {"Child": MAY}),
        ("!Sub 'file://${Open}'", {"Child": MAY}),
        ("!Sub 'https://${Open}.s3.amazonaws.com/k'", {}),
    ],
)
def test_a_template_that_may_be_local_and_is_not_read_may_have_been_edited(tmp_path, url, expected):
    root = write(tmp_path, "root.yaml", ROOT + stack(url=url))
    assert actions(json.loads(invoke("plan", root, "--from", root, "--format", "json").stdout)) == expected


def test_a_file_url_is_followed(plan, tmp_path):
    def root(side):
        return ROOT + stack(url=f"'{(tmp_path / side / 'my child.yaml').as_uri()}'")

    data = plan({"root": root("old"), "my child": QUEUE}, {"root": root("new")}, change=("jobs", "work"))
    assert actions(data)["Child/Queue"] == "replaced"


def test_a_child_with_an_include_may_make_anything_of_a_new_value(plan):
    child = "Transform: {Name: AWS::Include, Parameters: {Location: 's3://b/k'}}\n" + TABLES.partition("\n")[2]
    child = child.replace("ForEach: !Ref Tenants, ", "")
    data = plan({"root": ROOT + stack("Other: one"), "child": child}, change=("one", "two"))
    assert actions(data) == {"Child": MAY, "Child/Table": MAY}


def test_a_file_that_both_sides_nest_may_have_been_edited(tmp_path):
    old, new = (write(tmp_path, name, ROOT + stack()) for name in ("old.yaml", "new.yaml"))
    write(tmp_path, "child.yaml", QUEUE)
    result = invoke("plan", new, "--from", old)
    assert (result.exit_code, "--from git:" in result.stdout) == (3, True)
    assert invoke("plan", new, "--from", new).exit_code == 0


@pytest.mark.parametrize("hidden_in", ["root", "child", "old child"])
def test_a_no_echo_value_is_compared_and_never_shown(plan, hidden_in):
    root = ROOT + stack("Name: !Sub 'x${Open}'")
    root += "  Reader: {Type: AWS::SNS::Topic, Properties: {TopicName: !GetAtt Child.Outputs.Name}}\n"
    hidden = QUEUE.replace("Type: String", "Type: String, NoEcho: true")
    files = {"root": root.replace("String}", "String, NoEcho: true}"), "child": QUEUE}
    files = files if hidden_in == "root" else {"root": root, "child": hidden}
    edits = {"child": QUEUE} if hidden_in == "old child" else {}
    data = plan(files, edits, "--from-parameter", "Open=hunter1", "-p", "Open=hunter2")
    assert actions(data) == {"Child": "changed", "Child/Queue": "replaced", "Reader": "replaced"}


def test_a_no_echo_value_never_names_a_copy(plan):
    root = (ROOT + stack("Tenants: !Ref Open")).replace("String}", "String, NoEcho: true}")
    data = plan({"root": root, "child": TABLES}, {}, "--from-parameter", "Open=hunter1", "-p", "Open=hunter2")
    assert (actions(data), "NoEcho" in data["rows"]["Child"]["reason"]) == ({"Child": MAY}, True)


def test_an_ssm_parameter_of_a_child_goes_by_its_name(plan):
    child = QUEUE.replace("Type: String", "Type: 'AWS::SSM::Parameter::Value<String>'")
    files = {"root": ROOT + stack("Name: /first"), "child": child}
    assert "stay the same: Child/Name" in str(plan(files)["assumptions"])
    assert actions(plan(files, change=("first", "second")))["Child/Queue"] == MAY


def test_each_stack_has_a_name_of_its_own(plan):
    child = QUEUE.replace("Name: {Value: !Ref Name}", "Name: {Value: !Ref AWS::StackName}")
    root = ROOT + stack() + "  Reader: {Type: AWS::SNS::Topic, Properties: {TopicName: !Ref AWS::StackName}}\n"
    edited = root.replace("!Ref AWS::StackName", "!GetAtt Child.Outputs.Name")
    assert actions(plan({"root": root, "child": child}, {"root": edited})) == {"Reader": MAY}


def test_an_application_of_sam_is_a_nested_stack_and_may_use_sam_itself(plan):
    root = """\
Transform: AWS::Serverless-2016-10-31
Resources: {App: {Type: AWS::Serverless::Application, Properties: {Location: child.yaml, Parameters: {Tenants: "a,b"}}}}
"""
    child = TABLES.replace("CountMacro", "[CountMacro, AWS::Serverless-2016-10-31]")
    child = child.replace("DynamoDB::Table", "Serverless::SimpleTable")
    assert actions(plan({"root": root, "child": child}, change=("a,b", "a"))) == {
        "App": "changed",
        "App/TableB": "removed",
    }


@pytest.mark.parametrize(
    ("child", "words"),
    [
        ("Resources:\n" + stack(url="./child.yaml"), "child.yaml:2:"),
        ("Resources:\n" + stack(url="root.yaml"), "nests itself: root.yaml -> child.yaml -> root.yaml"),
        (TABLES.replace("ForEach: !Ref Tenants", "Count: -1"), "child.yaml:4:"),
        ("Resources: {A: 1}", "Resources.A has no Type"),
        ("Resources: {A/B: {Type: C}}", "A/B is not a logical ID"),
        (
            "Transform: AWS::Serverless-2016-10-31\nResources: {T: {Type: AWS::Serverless::SimpleTable, Count: 2}}",
            "missing-transform",
        ),
    ],
)
def test_a_fault_in_a_child_is_an_error_in_its_file(run_plan, child, words):
    result = run_plan({"root": ROOT + stack(), "child": QUEUE}, {"child": child})
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


def test_stacks_that_read_each_other_end(plan):
    root = ROOT + stack("Name: !GetAtt Other.Outputs.Arn") + stack("Name: !GetAtt Child.Outputs.Arn", name="Other")
    assert actions(plan({"root": root, "child": QUEUE})) == {}


def test_each_copy_of_a_local_child_is_given_out_expanded(tmp_path):
    write(tmp_path, "parts/child.yaml", TABLES)
    root = (
        SHARDS
        + stack(url="'https://b.s3.amazonaws.com/k'")
        + stack("Tenants: !Ref Child", "", "Late", "parts/child.yaml")
    )
    *children, remote, late = nested_templates(Inputs().load(str(write(tmp_path, "root.yaml", root))).expand())
    assert [skipped.findings[0].rule for skipped in (remote, late)] == ["skipped-template"] * 2
    found = {child.name: list(child.expanded.expansion.template["Resources"]) for child in children}
    assert found == {"Shard0": ["TableA", "TableB"], "Shard1": ["TableC"]}


def test_a_faulty_child_is_given_out_as_its_error_and_its_siblings_follow(tmp_path):
    write(tmp_path, "child.yaml", QUEUE)
    write(tmp_path, "broken.yaml", "Resources: [")
    root = ROOT + stack(name="Own", url="root.yaml") + stack(name="Broken", url="broken.yaml") + stack()
    own, broken, child = nested_templates(Inputs().load(str(write(tmp_path, "root.yaml", root))).expand())
    assert ("nests itself" in str(own), "broken.yaml" in str(broken), child.name) == (True, True, "Child")


def test_stacks_that_multiply_are_refused(run_plan):
    level = "Transform: CountMacro\nResources:\n" + stack("", "Count: 20,", url="NEXT.yaml")
    files = {name: level.replace("NEXT", then) for name, then in {"root": "a", "a": "b", "b": "c"}.items()}
    result = run_plan(files | {"c": QUEUE})
    assert (result.exit_code, "more than 2,500 resources" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("extra", "is_refused"), [("", False), ("Condition: IsTest", False), ("Condition: IsOpen", True)]
)
def test_a_tree_may_have_2500_resources_that_can_exist(tmp_path, extra, is_refused):
    write(tmp_path, "child.yaml", "Transform: CountMacro\nResources: {Topic: {Type: AWS::SNS::Topic, Count: 356}}")
    root = ROOT + stack(attributes="Count: 7,") + (f"  Extra: {{Type: AWS::SNS::Topic, {extra}}}" if extra else "")
    children = nested_templates(Inputs().load(str(write(tmp_path, "root.yaml", root))).expand())
    if is_refused:
        with pytest.raises(TooManyResources):
            list(children)
    else:
        assert [child.resources for child in children] == [356] * 7


@pytest.mark.parametrize(("parameters", "faults"), [("", 1), ("Tenants: !ImportValue all", 0)])
def test_a_loop_over_a_parameter_that_is_not_passed_is_a_fault_of_the_child(tmp_path, parameters, faults):
    write(tmp_path, "child.yaml", TABLES.replace(", Default: x", ""))
    root = Inputs().load(str(write(tmp_path, "root.yaml", ROOT + stack(parameters)))).expand()
    causes = [each.cause for error in nested_templates(root) for each in error.findings if each.severity == "error"]
    assert causes == ["Parameter Tenants has no value, and a loop needs it."] * faults


def test_a_parents_line_hides_what_it_passes_to_a_noecho_parameter(run_plan):
    child = QUEUE.replace("Default: jobs", "NoEcho: true")
    root = ROOT + stack("Name: hunter1", "Condition: IsProd,")
    result = run_plan({"root": root, "child": child}, {"root": root + stack("Name: hunter1", "", "Own", "root.yaml")})
    assert (result.exit_code, "Name: ****" in result.stderr, "hunter" in result.stderr) == (1, True, False)

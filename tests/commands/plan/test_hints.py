"""A hint says what it assumes and what it cannot do, and what it promises happens when it is pasted."""

import json
import re
import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.command_line import actions, invoke, plan, write

HEAD = "Transform: CountMacro\nParameters: {Tenants: {Type: CommaDelimitedList, Default: '%s'}}\nResources:\n"
TENANTS, LIKE = "ForEach: !Ref Tenants", "ForEach: {Like: Queue}"


def resource(name, loop="", properties="", kind="SQS::Queue"):
    return f"  {name}:\n    Type: AWS::{kind}\n    {loop}\n    Properties: {{{properties}}}\n"


def pasted(template, *hints):
    for hint in hints:
        loop = rf"(?ms)(^  {hint['loop']}:\n    Type: [^\n]*\n)    {hint['replaces']}:.*?(?=^    [A-Z])"
        template, count = re.subn(
            loop, lambda found, hint=hint: found[1] + textwrap.indent(hint["text"], "    "), template
        )
        assert count == 1
    return template


def text(folder, old, new, *options):
    paths = write(folder, "new.yaml", new), "--from", write(folder, "old.yaml", old)
    return invoke("plan", *paths, *options).stdout


def kept_promises(folder, old, new):
    """The plan, once each hint has been pasted: alone, or with the others if it says that it needs them."""
    data = plan(folder, old, new)
    assert data["hints"]
    for hint in data["hints"]:
        after = actions(plan(folder, old, pasted(new, *(data["hints"] if hint["needs_others"] else [hint]))))
        assert {each["old"]: each["outcome"] for each in hint["renames"]} == {
            each["old"]: after.get(each["old"], "unchanged") for each in hint["renames"]
        }
        lost, lost_before = (
            {n for n, a in each.items() if a not in ("added", "changed")} for each in (after, actions(data))
        )
        assert lost - lost_before == {each["name"] for each in hint["other_losses"]}
    return data


def renamed(folder, body, old="acme,globex", new="initech,globex"):
    return kept_promises(folder, HEAD % old + body, HEAD % new + body)


def test_a_hint_for_another_key_says_what_must_be_true(tmp_path):
    body = resource("Queue", TENANTS)
    assert text(tmp_path, HEAD % "acme,globex" + body, HEAD % "globex,initech" + body).split("\n\n")[
        1
    ] == textwrap.dedent(
        """\
        QueueAcme looks like QueueInitech.
        Follow this hint only if acme was renamed to initech. Otherwise it hands one item's data to another.
        To keep it, replace ForEach in Queue with:
            ForEach:
              In: !Ref Tenants
              Keep:
                initech: QueueAcme
        With that: QueueAcme unchanged."""
    )


LEVELS = "ForEach: {In: [%s], As: Tenant, ForEach: [%s]}"


@pytest.mark.parametrize(
    ("old", "new", "guesses"),
    [
        (resource("Queue", "ForEach: [a]"), resource("Jobs", "ForEach: [a]"), []),
        (resource("Queue", "ForEach: [a]"), resource("Jobs", "ForEach: [b]"), [("a", "b")]),
        (resource("Queue", "Count: 1"), resource("Queue", "ForEach: [b]"), [("1", "b")]),
        (resource("Queue"), resource("Queue", "Count: 2"), []),
        (resource("Orders"), resource("Mail", "Count: 1"), [("Orders", "Mail1")]),
        (resource("Orders", "Count: 1"), resource("Mail", "Count: 1"), [("Orders1", "Mail1")]),
        (resource("Queueacme"), resource("Queue", "ForEach: [acme]"), []),
        (resource("AcmeQueue"), resource("Queue", "ForEach: [globex, acme]"), []),
        (resource("AcmeQueue"), resource("Queue", "ForEach: [globex]"), [("AcmeQueue", "QueueGlobex")]),
        (resource("AcmeQueue"), resource("Queue", "ForEach: [a]"), [("AcmeQueue", "QueueA")]),
        (resource("Queue", "ForEach: [a]"), resource("Queue", LEVELS % ("a", "x")), []),
        (resource("Queue", LEVELS % ("a", "x")), resource("Queue", LEVELS % ("b", "x")), [("a", "b")]),
        (resource("Queue", LEVELS % ("a", "b")), resource("Queue", LEVELS % ("b", "a")), [("a, b", "b, a")]),
    ],
)
def test_a_hint_has_a_proviso_unless_the_item_is_plainly_the_same(tmp_path, old, new, guesses):
    (hint,) = kept_promises(tmp_path, HEAD % "" + old, HEAD % "" + new)["hints"]
    assert [(guess["old"], guess["new"]) for guess in hint["only_if"]] == guesses


def test_advice_to_undo_a_rename_has_the_proviso_too(tmp_path):
    report = text(tmp_path, HEAD % "" + resource("Orders"), HEAD % "" + resource("Mail"))
    assert re.search("only if Orders was renamed to Mail.*\nTo keep it, name it Orders again", report)


def test_a_renamed_loop_never_gives_one_items_data_to_another(tmp_path):
    old = resource("Queue", "ForEach: [a, b]", 'DelaySeconds: "${Each::Index}"')
    new = resource("Jobs", "ForEach: [b, a]", 'DelaySeconds: "${Each::Index}"')
    (hint,) = kept_promises(tmp_path, HEAD % "" + old, HEAD % "" + new.replace("Jobs", "Queues"))["hints"]
    assert hint["keep"] == {"a": "QueueA", "b": "QueueB"}


def test_where_the_physical_name_changes_too_there_is_a_reason_and_no_edit(tmp_path):
    body = resource("Queue", TENANTS, 'QueueName: "q-${Each}"')
    report = text(tmp_path, HEAD % "acme" + body, HEAD % "initech" + body)
    assert "Keep cannot save QueueAcme as QueueInitech: QueueName would still change, which replaces it." in report
    assert "To keep" not in report


def test_a_change_beside_a_create_only_field_is_no_reason(tmp_path):
    properties = 'AccessConfig: {AuthenticationMode: "${Each}"}'
    data = renamed(tmp_path, resource("Cluster", TENANTS, properties, "EKS::Cluster"))
    assert ([hint["keep"] for hint in data["hints"]], data["beyond_keep"]) == ([{"initech": "ClusterAcme"}], [])


def test_a_kept_name_that_is_not_enough_has_its_reason(tmp_path):
    old, new = resource("Db", "", "QueueName: a"), resource("Db", "Count: 1", "QueueName: b")
    assert (
        "With that: Db replaced.\nKeep cannot save Db as Db1: QueueName would still change, which replaces it.\n"
        in text(tmp_path, HEAD % "" + old, HEAD % "" + new)
    )


def test_a_hint_warns_when_it_would_turn_a_retained_resource_into_a_deleted_one(tmp_path):
    old, new = resource("Db", "DeletionPolicy: Retain", "QueueName: a"), resource("Db", "Count: 1", "QueueName: b")
    assert "deploy an UpdateReplacePolicy first" in text(tmp_path, HEAD % "" + old, HEAD % "" + new)


def test_a_name_that_is_still_in_use_cannot_be_kept(tmp_path):
    new = resource("Db", "Condition: Never") + resource("Dbs", "Count: 1") + "Conditions: {Never: !Equals [a, b]}"
    data = plan(tmp_path, HEAD % "" + resource("Db"), HEAD % "" + new)
    assert (data["hints"], "has the old name" in data["beyond_keep"][0]["why"]) == ([], True)


POLICY = "SQS::QueueInlinePolicy"


def test_a_promise_that_needs_another_hint_says_so(tmp_path):
    old = HEAD % "" + resource("Queue") + resource("Policy", "", "Queue: !Ref Queue", POLICY)
    new = HEAD % "" + resource("Queue", "Count: 2") + resource("Policy", "Count: 2", "Queue: !Ref Queue", POLICY)
    hints = kept_promises(tmp_path, old, new)["hints"]
    assert {hint["loop"]: hint["needs_others"] for hint in hints} == {"Queue": False, "Policy": True}
    report = text(tmp_path, old, new)
    assert "With that: Queue unchanged." in report
    assert "With that and the other edits, which it needs: Policy unchanged." in report


def test_a_hint_that_cannot_be_pasted_does_not_spoil_the_others(tmp_path):
    old = HEAD % "" + resource("Queue") + resource("Topic", kind="SNS::Topic")
    new = resource("Queue", "Count: 2") + resource("Topic", "Count: 2", kind="SNS::Topic")
    queue, topic = plan(tmp_path, old, HEAD % "" + new + "Outputs: {Url: {Value: !Ref Queue1}}")["hints"]
    assert (queue["renames"][0]["outcome"], queue["advice"][:27]) == (None, "Then mend Outputs.Url.Value")
    assert (topic["renames"][0]["outcome"], topic["advice"]) == ("unchanged", None)


def test_very_many_hints_are_tried_together(tmp_path):
    old, new = ("".join(resource(f"Q{c}", loop, f"QueueName: {c}") for c in "abcdefghi") for loop in ("", "Count: 1"))
    hints = plan(tmp_path, HEAD % "" + old, HEAD % "" + new)["hints"]
    assert [hint["needs_others"] for hint in hints] == [True] * 9
    assert actions(plan(tmp_path, HEAD % "" + old, pasted(HEAD % "" + new, *hints))) == {}


GROUP = resource("Policy", LIKE, "Queue: !Ref Queue", POLICY) + resource(
    "Topic", "ForEach: {Like: Policy}", kind="SNS::Topic"
)


@pytest.mark.parametrize(
    "loop",
    [
        TENANTS,
        "ForEach: {In: !Ref Tenants, As: Tenant}",
        "ForEach: {In: !Ref Tenants, Key: !Ref Each | upper}",
        "ForEach: {In: !Ref Tenants, As: Tenant, ForEach: [a, b]}",
        "ForEach: {In: [a, b], As: Zone, ForEach: !Ref Tenants}",
        "ForEach: {In: !Ref Tenants, Keep: {acme: Legacy}}",
    ],
)
def test_one_key_edit_saves_a_whole_like_group(tmp_path, loop):
    (hint,) = renamed(tmp_path, resource("Queue", loop) + GROUP)["hints"]
    assert (hint["loop"], hint["option"], len(hint["only_if"])) == ("Queue", "Key", 1)
    body = resource("Queue", loop) + GROUP
    assert actions(plan(tmp_path, HEAD % "acme,globex" + body, pasted(HEAD % "initech,globex" + body, hint))) == {}


def test_a_second_rename_extends_the_key_of_the_first(tmp_path):
    body = resource("Queue", TENANTS) + GROUP
    body = pasted(body, *renamed(tmp_path, body)["hints"])
    (hint,) = renamed(tmp_path, body, "initech,globex", "initech,hooli")["hints"]
    assert (hint["option"], hint["text"].count("!If")) == ("Key", 2)


def test_the_loops_of_a_group_agree_on_which_item_became_which(tmp_path):
    topic = resource("Topic", LIKE, 'TopicName: "${Each.Team}"', "SNS::Topic")
    loop = "ForEach: {In: [{Name: %s, Team: x}, {Name: %s, Team: y}], Key: !Ref Each.Name}"
    old, new = (
        resource("Queue", loop % ("a", "b")),
        resource("Queue", (loop % ("c", "d")).replace("x}", "z}").replace("y}", "x}").replace("z}", "y}")),
    )
    (hint,) = kept_promises(tmp_path, HEAD % "" + old + topic, HEAD % "" + new + topic)["hints"]
    assert hint["only_if"] == [{"old": "b", "new": "c"}, {"old": "a", "new": "d"}]


def test_a_key_edit_says_which_members_of_the_group_it_cannot_save(tmp_path):
    body = resource("Queue", TENANTS) + resource("Topic", LIKE, 'TopicName: "t-${Each}"', "SNS::Topic")
    (hint,) = renamed(tmp_path, body)["hints"]
    assert [rename["outcome"] for rename in hint["renames"]] == ["unchanged", "replaced"]
    assert hint["beyond_keep"][0]["why"] == "TopicName would still change, which replaces it"


@pytest.mark.parametrize(
    "rest",
    [
        pytest.param(GROUP + resource("Alarm", TENANTS, "Queue: !Ref Queue", POLICY), id="paired by its text"),
        pytest.param(
            resource("Topic", f"{LIKE}\n    DeletionPolicy: Retain", 'TopicName: "${Each}"', "SNS::Topic"),
            id="retained",
        ),
        pytest.param(
            resource("Topic", 'ForEach: {Like: Queue, LogicalId: "T${Each}"}', kind="SNS::Topic"), id="named by item"
        ),
    ],
)
def test_where_a_key_would_do_worse_each_loop_gets_a_keep(tmp_path, rest):
    assert {hint["option"] for hint in renamed(tmp_path, resource("Queue", TENANTS) + rest)["hints"]} == {"Keep"}


def test_an_allowed_loss_gets_no_hint(tmp_path):
    body = resource("Queue", TENANTS)
    assert "looks like" not in text(tmp_path, HEAD % "acme" + body, HEAD % "initech" + body, "--allow", "QueueAcme")


def test_a_question_mark_that_both_templates_spell_out_is_a_key_like_any_other(tmp_path):
    old, new = (HEAD % "why?" + resource(name, TENANTS) for name in ("Queue", "Queues"))
    assert [hint["keep"] for hint in kept_promises(tmp_path, old, new)["hints"]] == [{"why?": "QueueWhy"}]


@pytest.mark.parametrize("secret_side", ["old", "new"])
def test_a_key_that_is_no_echo_in_either_template_is_never_shown(tmp_path, secret_side):
    looped = HEAD % "hunter-2" + resource("Queue", TENANTS)
    secret = (HEAD % "hunter-2").replace("List,", "List, NoEcho: true,") + resource("Queue", "ForEach: [other]")
    data = plan(tmp_path, *((secret, looped) if secret_side == "old" else (looped, secret)))
    assert "hunter-2" not in json.dumps(data)
    assert "NoEcho" in data["beyond_keep"][0]["why"]


@pytest.mark.parametrize("key", ["Zürich", "東京", "a\u202eb", "a ##[error]b", "😀", "```"])
def test_an_edit_with_unusual_text_works_when_pasted_from_a_terminal_that_is_not_utf_8(cli, key):
    old = HEAD % "" + resource("Queue", "ForEach: [acme]")
    new = HEAD % "" + resource("Queue", f"ForEach: [{json.dumps(key, ensure_ascii=False)}]")
    paths = cli.write(new, "new.yaml"), "--from", cli.write(old, "old.yaml")
    report = cli.run("plan", *paths, code=3, env={"PYTHONIOENCODING": "cp437"}, errors="replace").stdout
    edit = textwrap.dedent(report.partition(" with:\n")[2].partition("With that")[0]).replace("\ufffd", "ü")
    assert actions(plan(cli.folder, old, pasted(new, {"loop": "Queue", "replaces": "ForEach", "text": edit}))) == {}


ROOT = HEAD + resource(
    "Shard",
    "Count: 2",
    "TemplateURL: shard.yaml, Parameters: {Tenants: !Select [!Ref Each::Index, !Ref Tenants]}",
    "CloudFormation::Stack",
)


def test_a_rename_inside_a_nested_stack_is_mended_in_its_file(tmp_path):
    child = write(tmp_path, "shard.yaml", HEAD % "" + resource("Queue", TENANTS))
    old, new = ROOT % "acme,globex", ROOT % "acme,initech"
    assert re.search(r"replace ForEach in Queue of \S*shard.yaml with:", text(tmp_path, old, new))
    (hint,) = plan(tmp_path, old, new)["hints"]
    assert hint["renames"] == [{"old": "Shard2/QueueGlobex", "new": "Shard2/QueueInitech", "outcome": "unchanged"}]
    write(tmp_path, "edited/shard.yaml", pasted(child.read_text(), hint))
    assert invoke("plan", write(tmp_path, "edited/new.yaml", new), "--from", tmp_path / "old.yaml").exit_code == 0


def test_keep_cannot_save_what_moves_to_another_stack(tmp_path):
    write(tmp_path, "shard.yaml", HEAD % "" + resource("Queue", TENANTS))
    data = plan(tmp_path, ROOT % "acme,globex", ROOT % "globex,acme")
    assert (data["hints"], {each["why"] for each in data["beyond_keep"]}) == (
        [],
        {"a name can be kept only within one stack"},
    )


def test_keeping_a_nested_stack_keeps_what_is_in_it(tmp_path):
    write(tmp_path, "before.yaml", HEAD % "a" + resource("Queue", TENANTS))
    write(tmp_path, "shard.yaml", HEAD % "a" + resource("Queue", TENANTS))
    old, new = (
        HEAD % "" + resource("Shard", loop, "TemplateURL: shard.yaml", "CloudFormation::Stack")
        for loop in ("", "Count: 2")
    )
    data = plan(tmp_path, old.replace("shard.yaml", "before.yaml"), new)
    assert ([hint["keep"] for hint in data["hints"]], data["beyond_keep"]) == (["Shard"], [])
    assert not plan(tmp_path, old.replace("shard.yaml", "before.yaml"), pasted(new, *data["hints"]))["destructive"]


def test_keeping_a_sam_function_keeps_its_role(tmp_path):
    head = HEAD.replace("CountMacro", "[CountMacro, AWS::Serverless-2016-10-31]") % ""
    code = "Runtime: python3.13, Handler: app.handler, CodeUri: src/"
    old, new = (head + resource("Fn", loop, code, "Serverless::Function") for loop in ("", "Count: 2"))
    (hint,) = kept_promises(tmp_path, old, new)["hints"]
    assert not plan(tmp_path, old, pasted(new, hint))["destructive"]


ITEMS = st.lists(st.sampled_from("abcde"), min_size=1, max_size=3, unique=True).map(",".join)
BODIES = st.sampled_from(["", 'QueueName: "${Each}"', 'QueueName: "${Each::Key}"', 'DelaySeconds: "${Each::Index}"'])


@settings(max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(ITEMS, ITEMS, BODIES, BODIES, st.sampled_from([LIKE, TENANTS]), st.sampled_from(["Spare", "Spares"]))
def test_every_promise_is_kept(tmp_path, old, new, first, second, loop, name):
    body = resource("Queue", TENANTS, first) + resource("Policy", loop, "Queue: !Ref Queue", POLICY)
    before = HEAD % old + body + resource("Spare", loop, second) + resource("Feed", kind="SNS::Topic")
    after = HEAD % new + body + resource(name, loop, second) + resource("Feed", "Count: 1", kind="SNS::Topic")
    hinted = {hint["loop"] for hint in kept_promises(tmp_path, before, after)["hints"]}
    assert "Feed" in hinted
    if name == "Spares" and set(old.split(",")) & set(new.split(",")):
        assert "Spares" in hinted


SHARED = """\
Transform: CountMacro
Metadata:
  CountMacro:
    Loops:
      %s
Resources:
  Queue: {Type: AWS::SQS::Queue, ForEach: {Like: Tenants}}
  Topic: {Type: AWS::SNS::Topic, ForEach: {Like: Tenants}}
"""
INCLUDE = "Fn::Transform: {Name: AWS::Include, Parameters: {Location: data.yaml}}"


@pytest.mark.parametrize(
    ("entry", "data", "where"),
    [
        (f"Tenants: {{In: {{{INCLUDE}}}}}", "{%s: {}, globex: {}}", "t.yaml"),
        (INCLUDE, "Tenants:\n  In: [%s, globex]", "data.yaml"),
    ],
)
def test_one_edit_to_a_shared_loop_serves_all_its_followers(tmp_path, entry, data, where):
    for side, name in ("old", "acme"), ("new", "initech"):
        write(tmp_path / side, "t.yaml", SHARED % entry)
        write(tmp_path / side, "data.yaml", data % name)
    arguments = "plan", tmp_path / "new/t.yaml", "--from", tmp_path / "old/t.yaml"
    report = invoke(*arguments).stdout
    assert "merge this into Tenants in Metadata.CountMacro.Loops" in report
    assert ("data.yaml" in report, "globex" in report) == (where == "data.yaml", False)
    (hint,) = json.loads(invoke(*arguments, "--format", "json").stdout)["hints"]
    assert (hint["file"].endswith(where), "globex" in hint["text"]) == (True, where == "data.yaml")
    if where == "t.yaml":
        write(tmp_path / "new", where, SHARED % textwrap.indent(hint["text"], "      ").lstrip())
    else:
        write(tmp_path / "new", where, hint["text"])
    assert invoke(*arguments).exit_code == 0

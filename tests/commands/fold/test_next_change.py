"""After a fold, one more item is one edit, or fold names the places that need another."""

import json
import textwrap

import pytest

import count_macro
from tests.support.folding import LONG_QUEUE, QUEUE, QUEUES, folded, folding, section, tree

KEYS = ["Mail", "Scan", "Bill"]
ALARM = """
    @Alarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        Namespace: AWS/SQS
        MetricName: ApproximateAgeOfOldestMessage
        Dimensions: [{Name: QueueName, Value: !GetAtt @Queue.QueueName}]
        Threshold: ?
"""
POLICY = "  Policy:\n    Type: AWS::IAM::ManagedPolicy\n    Properties:\n      Resource:\n"
WANTED = "Parameters: {Size: {Type: Number, Default: 1}}\nConditions: {Wanted: !Equals [!Ref Size, 1]}\n"


def filled(text, *values):
    for value in values:
        text = text.replace("?", str(value), 1)
    return text


def alarms(*thresholds, keys=KEYS):
    return filled(section("", ALARM, keys), *thresholds)


def policy(item, keys=KEYS):
    return POLICY + textwrap.indent(section("", item, keys), " " * 6)


def granted(text):
    return tree(text)["Resources"]["Policy"]["Properties"]["Resource"]


def with_one_more(text):
    assert text.count("bill]") == 1
    return count_macro.expand(tree(text.replace("bill]", "bill, post]")))["Resources"]


def strays(text):
    return [(each.place, each.loop) for each in folding(text).strays]


def test_a_list_of_every_copy_becomes_a_star_among_the_other_items():
    text = folded(QUEUES + policy("- !GetAtt @Queue.Arn\n") + "        - arn:other\n")
    assert text.endswith("        - !GetAtt Queue(*).Arn\n        - arn:other\n")
    assert strays(QUEUES + policy("- !GetAtt @Queue.Arn\n")) == []


@pytest.mark.parametrize(
    "item",
    [
        "- !Ref @Queue\n",
        "- Fn::GetAtt: [@Queue, Arn]\n",
        "- Fn::GetAtt:\n    - @Queue\n    - Arn\n",
        "- !Sub ${@Queue.Arn}/*\n",
        "- Sid: Send@\n  Resource: [!GetAtt @Queue.Arn]\n",
    ],
)
def test_one_more_item_reaches_the_list(item):
    resources = with_one_more(folded(QUEUES + policy(item)))
    wanted = count_macro.expand(tree(QUEUES + policy(item, [*KEYS, "Post"])))["Resources"]
    assert resources["Policy"] == wanted["Policy"]


def test_one_more_item_reaches_depends_on_and_a_sam_function():
    function = "  Worker:\n    Type: AWS::Serverless::Function\n    DependsOn: [MailQueue, ScanQueue, BillQueue]\n"
    function += "    Properties: {Policies: [{Resource: [!Ref MailQueue, !Ref ScanQueue, !Ref BillQueue]}]}\n"
    worker = with_one_more(folded(QUEUES + function))["Worker"]
    assert (worker["DependsOn"][-1], worker["Properties"]["Policies"][0]["Resource"][-1]) == (
        "PostQueue",
        {"Ref": "PostQueue"},
    )


def test_copies_with_a_condition_are_listed_without_the_if_that_a_star_would_add():
    queues = QUEUES.replace("    Properties:", "    Condition: Wanted\n    Properties:")
    assert granted(folded(WANTED + queues + policy("- !Ref @Queue\n"))) == [
        {"ForEach": {"Like": "Queue"}, "Yield": {"Ref": "Queue"}}
    ]


def test_a_list_in_a_loop_over_the_same_items_follows_too():
    listed = "[!Sub '${MailQueue}/a', !Sub '${ScanQueue}/a', !Sub '${BillQueue}/a']"
    resources = with_one_more(folded(QUEUES + alarms(listed, listed, listed)))
    assert resources["PostAlarm"]["Properties"]["Threshold"][-1] == {"Fn::Sub": "${PostQueue}/a"}


SUBNET = """
    Subnet@%:
      Type: AWS::EC2::Subnet
      Properties:
        VpcId: vpc-1
        AvailabilityZone: !Select [@#, !GetAZs ""]
        Tags: [{Key: Name, Value: %}]
"""


def subnets(public="", private=""):
    both = SUBNET.replace("%", "Public") + public + SUBNET.replace("%", "Private").lstrip("\n") + private
    return section("Resources", both, "ABC")


def test_a_list_of_one_level_gets_a_star_on_that_level():
    text = folded(subnets() + policy("- !Ref Subnet@Private\n", "ABC"))
    assert granted(text) == [{"Ref": "Subnet(*)(Private)"}]


def test_a_property_that_only_one_tier_has_is_switched_by_the_tier():
    text = folded(subnets("        MapPublicIpOnLaunch: true\n", "        EnableDns64: true\n"))
    assert list(tree(text)["Resources"]) == ["Subnet"]
    assert "MapPublicIpOnLaunch: !If [!Equals [!Ref Tier, Public], true, !Ref AWS::NoValue]\n" in text
    assert "EnableDns64: !If [!Equals [!Ref Tier, Private], true, !Ref AWS::NoValue]\n" in text


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("Resource: [!Ref ScanQueue, !Ref MailQueue, !Ref BillQueue]", "Resource"),
        ("Resource: [!Ref MailQueue, other, !Ref ScanQueue, !Ref BillQueue]", "Resource"),
        ("Resource: &all [!Ref MailQueue, !Ref ScanQueue, !Ref BillQueue]", "Resource"),
        ("Urls: {A: !Ref MailQueue, B: !Ref ScanQueue, C: !Ref BillQueue}", "Urls"),
        ("Text: !Sub ${MailQueue} ${ScanQueue} ${BillQueue}", "Text"),
        ("Pick: !Select [1, [!Ref MailQueue, !Ref ScanQueue, !Ref BillQueue]]", "Pick.Fn::Select.1"),
    ],
)
def test_a_place_that_names_every_copy_and_cannot_follow_is_named(written, place):
    text = QUEUES + POLICY.replace("Resource:", written)
    assert folded(text).endswith(written + "\n")
    assert strays(text) == [(f"Resources.Policy.Properties.{place}", "Queue")]


def test_globals_that_name_every_copy_are_named_too():
    text = QUEUES + "Globals: {Function: {All: [!Ref MailQueue, !Ref ScanQueue, !Ref BillQueue]}}\n"
    assert strays(text) == [("Globals.Function.All", "Queue")]


def test_a_comment_in_a_list_that_becomes_a_star_keeps_the_name_of_its_copy():
    text = QUEUES + policy("- !Ref @Queue\n").replace("ScanQueue", "ScanQueue  # Slow.")
    assert folded(text).endswith("        # ScanQueue: Slow.\n        - !Ref Queue(*)\n")


def test_a_list_of_some_copies_stays_without_a_warning():
    text = QUEUES + policy("- !Ref @Queue\n", KEYS[:2])
    assert (len(granted(folded(text))), strays(text)) == (2, [])


def test_the_command_names_a_list_in_another_order(cli):
    cli.write(QUEUES + policy("- !Ref @Queue\n", KEYS[::-1]))
    assert (
        "Resources.Policy.Properties.Resource names every copy of Queue, but will not"
        in cli.run("fold", "t.yaml").stderr
    )
    assert json.loads(cli.run("fold", "t.yaml", "--format", "json").stdout)["not_following"] == [
        {"path": ["Resources", "Policy", "Properties", "Resource"], "loop": "Queue"}
    ]


def test_loops_over_the_same_keys_share_one_table_with_the_fields_of_both():
    queues = filled(QUEUES.replace("60", "?"), 30, 60, 900)
    text = folded(queues + alarms(5, 7, 20))
    assert text.startswith(
        textwrap.dedent("""\
            Transform: CountMacro
            Metadata:
              CountMacro:
                Loops:
                  Queues:
                    In:
                      - {Name: mail, VisibilityTimeout: 30, Threshold: 5}
                      - {Name: scan, VisibilityTimeout: 60, Threshold: 7}
                      - {Name: bill, VisibilityTimeout: 900, Threshold: 20}
                    Key: !Ref Each.Name
            Resources:
            """)
    )
    more = text.replace("20}\n", "20}\n          - {Name: post, VisibilityTimeout: 1, Threshold: 2}\n")
    alarm = count_macro.expand(tree(more))["Resources"]["PostAlarm"]["Properties"]
    assert (alarm["Threshold"], alarm["Dimensions"][0]["Value"]) == (2, {"Fn::GetAtt": ["PostQueue", "QueueName"]})


def test_a_queue_and_its_dead_letter_queue_use_one_field_for_their_names():
    entry = QUEUE.replace("${AWS::StackName}-@-", "${AWS::StackName}_app_?")
    dead = entry.replace("@Queue", "@DeadQueue").replace("?", "?_dead").replace("VisibilityTimeout", "DelaySeconds")
    names = ["in_box", "x_ray", "pay"]
    text = folded(filled(section("Resources", entry, KEYS) + section("", dead, KEYS), *names, *names))
    (table,) = tree(text)["Metadata"]["CountMacro"]["Loops"].values()
    assert table["In"][0] == {"Name": "Mail", "QueueNamePart": "in_box"}


def test_a_property_that_two_loops_fill_differently_gets_a_field_for_each():
    slow = filled(
        section("", ALARM.replace("@Alarm", "@SlowAlarm") + "        Period: 60\n        Unit: x\n", KEYS), 9, 1, 4
    )
    text = folded(QUEUES + alarms(5, 7, 20) + slow.replace("Namespace: AWS/SQS", "Metrics: []"))
    assert "- {Name: mail, Threshold: 5, SlowAlarmThreshold: 9}" in text


@pytest.mark.parametrize(
    "metadata",
    [
        "Metadata:\n  Owner: platform\n",
        "Metadata: {Owner: platform}\n",
        "Transform: CountMacro\nMetadata:\n  CountMacro:\n    Let: {Team: platform}\n",
        "Transform: CountMacro\nMetadata:\n  CountMacro:\n    Loops:\n      Queues: [a, b]\n",
    ],
)
def test_the_table_joins_the_metadata_that_is_there(metadata):
    text = folded(metadata + QUEUES + alarms(5, 5, 5))
    assert ["mail", "scan", "bill"] in tree(text)["Metadata"]["CountMacro"]["Loops"].values()
    assert "PostAlarm" in with_one_more(text)


@pytest.mark.parametrize("metadata", ["Metadata: {}\n", "Metadata:\n", "Metadata: {CountMacro: {Owner: me}}\n"])
def test_where_metadata_has_no_room_the_items_stay_with_the_first_resource(metadata):
    text = folded(metadata + QUEUES + alarms(5, 5, 5))
    assert tree(text)["Resources"]["Alarm"]["ForEach"]["Like"] == "Queue"


def test_json_gets_the_table_as_json():
    text = folded(json.dumps(tree(QUEUES + alarms(5, 7, 20)), indent=2))
    assert len(json.loads(text)["Metadata"]["CountMacro"]["Loops"]["Queues"]["In"]) == 3


@pytest.mark.parametrize(
    ("values", "defaults", "written"),
    [
        ([60, 60, 900, 60, 60], {"VisibilityTimeout": 60}, [900]),
        ([5, 900, 60, 60, 60], {"VisibilityTimeout": 60}, [5, 900]),
        (["MAIL", "SCAN", "pay", "POST", "LOG"], {"VisibilityTimeout": {"Ref": "Each.Name | upper"}}, ["pay"]),
        ([1, 2, 3, 60, 60], None, [1, 2, 3, 60, 60]),
    ],
)
def test_a_value_that_all_rows_but_one_or_two_share_is_a_default(values, defaults, written):
    text = filled(section("Resources", LONG_QUEUE.replace("60", "?"), [*KEYS, "Post", "Log"]), *values)
    options = tree(folded(text))["Resources"]["Queue"]["ForEach"]
    assert options.get("Defaults") == defaults
    assert [row["VisibilityTimeout"] for row in options["In"] if len(row) > 1] == written


def paragraphs(second):
    return section("Resources", "\n    # About @-." + QUEUE + second.lstrip("\n"), KEYS, "\n").replace(
        ":\n", ":\n\n", 1
    )


def test_a_fold_that_would_take_entries_from_their_heading_is_left_out():
    done = folding(filled(paragraphs("    @Topic: {Type: ?}\n"), "AWS::SNS::Topic", "Custom::A", "Custom::B"))
    assert done.loops == []
    assert "from the heading that it shares with" in done.left_out[0].reason


def test_a_heading_whose_entries_all_fold_goes_to_their_row():
    text = folded(filled(paragraphs(ALARM), 5, 5, 5))
    assert "        # About scan.\n        - scan\n" in text


def test_a_banner_heads_everything_up_to_the_next():
    chapters = section("Resources", "\n    # ---- @ ----\n" + QUEUE + "\n    @Topic: {Type: ?}\n", KEYS, "\n")
    done = folding(filled(chapters, "AWS::SNS::Topic", "Custom::A", "Custom::B"))
    assert (done.loops, [each.name for each in done.left_out]) == ([], ["Queue"])


def test_a_fold_that_would_part_rules_from_their_twins_is_left_out():
    rule = (
        "    @%Rule:\n      Type: AWS::EC2::NetworkAclEntry\n      Properties:\n        Egress: false\n        To: ?\n"
    )
    twins = section("Resources", rule.replace("%", "Ipv4") + rule.replace("%", "Ipv6"), ["Http", "Ssh", "Ntp"])
    done = folding(filled(twins, "x", "[a]", "x", "[a, b]", "x", "[]"))
    assert done.loops == []
    assert "such as NtpIpv4Rule from NtpIpv6Rule" in done.left_out[0].reason

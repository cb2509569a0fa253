"""What fold writes for the entries and list items that repeat."""

import textwrap

import pytest

from tests.support.folding import QUEUE, QUEUES, folded, folding, section, stays, tree

SUBNET = """
    Subnet@:
      Type: AWS::EC2::Subnet
      Properties:
        VpcId: vpc-1
        AvailabilityZone: !Select [@#, !GetAZs ""]
        CidrBlock: 10.0.@#.0/24
"""
SERVER = """
    Web@:
      Type: AWS::EC2::Instance
      Properties:
        ImageId: ami-12345678
        InstanceType: t3.micro
        Monitoring: true
        KeyName: deployment
        IamInstanceProfile: web-servers
"""
ADDRESS = """
    Address@:
      Type: AWS::EC2::EIP
      Properties:
        InstanceId: !Ref Web@
"""


def servers(*extras, keys=(1, 2, 3)):
    """Each server gets one of the extra lines under its properties."""
    entries = (
        section("", SERVER, [key]) + textwrap.indent(extra, " " * 6) + "\n" * bool(extra)
        for key, extra in zip(keys, extras, strict=True)
    )
    return "Resources:\n" + "".join(entries)


def resources(text, **options):
    return tree(folded(text, **options))["Resources"]


def test_keys_are_spelled_as_the_body_uses_them_and_every_name_is_kept():
    assert folded(QUEUES) == textwrap.dedent("""\
        Transform: CountMacro
        Resources:
          Queue:
            Type: AWS::SQS::Queue
            ForEach: {In: [mail, scan, bill], LogicalId: "${Each | pascal}Queue"}
            Properties:
              QueueName: !Sub ${AWS::StackName}-${Each}
              VisibilityTimeout: 60
              MessageRetentionPeriod: 86400
        """)


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ([1, 2, 3], {"Count": 3}),
        ([3, 1, 2], {"Count": 3}),
        ([0, 1], {"Count": 2, "Start": 0}),
        (["01", "02"], {"Count": 2, "LogicalId": "Web${Each | pad 2}"}),
        ([80, 443], [80, 443]),
        (["On", "No"], ["On", "No"]),
        (["", 2, 3], {"Count": 3, "Keep": "Web"}),
        (["", 2], {"Count": 2, "Keep": "Web"}),
        (["", "B", "C"], {"In": ["A", "B", "C"], "Keep": {"A": "Web"}}),
    ],
)
def test_the_options_give_each_copy_its_name(keys, options):
    assert resources(section("Resources", SERVER, keys))["Web"]["ForEach"] == options


def test_a_loop_does_not_take_the_name_of_a_copy_that_something_depends_on():
    text = section("Resources", SERVER, ["", 2, 3]) + "  Done: {Type: AWS::SNS::Topic, DependsOn: Web}\n"
    assert resources(text)["WebInstance"]["ForEach"] == {"Count": 3, "LogicalId": "Web${Each}", "Keep": "Web"}


def test_a_script_that_names_its_own_resource_follows_a_kept_name_too():
    text = servers(*(f"UserData: cfn-signal --resource Web{key}" for key in ("", 2, 3)), keys=("", 2, 3))
    assert resources(text)["WebInstance"]["Properties"]["UserData"] == "cfn-signal --resource ${Each::LogicalId}"


def test_a_loop_does_not_take_the_name_of_a_parameter():
    assert list(resources("Parameters: {Web: {Type: String}}\n" + section("Resources", SERVER, [1, 2]))) == [
        "WebInstance"
    ]


def test_a_loop_that_refers_to_another_follows_it_wherever_it_stands():
    address = resources(section("Resources", ADDRESS, [1, 2]) + section("", SERVER, [1, 2]))["Address"]
    assert (address["ForEach"], address["Properties"]) == ({"Like": "Web"}, {"InstanceId": {"Ref": "Web"}})


def test_a_loop_over_some_of_the_keys_selects_the_copies():
    text = section("Resources", SERVER, [1, 2, 3, 4]) + section("", ADDRESS, [2, 3, 4])
    assert resources(text)["Address"]["Properties"] == {"InstanceId": {"Ref": "Web(Each)"}}


def test_outputs_and_conditions_fold():
    text = "Parameters: {Size: {Type: Number}}\n"
    text += section("Conditions", "Is@: !Equals [!Ref Size, @]\n", range(1, 10))
    text += section("Resources", SERVER, [1, 2])
    text += section("Outputs", "Ip@:\n  Value: !Sub ${Web@.PrivateIp}:80\n  Description: Server @\n", [1, 2])
    result = tree(folded(text))
    equals = {"Fn::Equals": [{"Ref": "Size"}, {"Ref": "Each"}]}
    assert result["Conditions"] == {"Is": {"ForEach": {"Count": 9}, "Yield": equals}}
    value = {"Fn::Sub": "${Web.PrivateIp}:80"}
    assert result["Outputs"] == {"Ip": {"ForEach": {"Like": "Web"}, "Value": value, "Description": "Server ${Each}"}}


def test_a_full_product_of_keys_becomes_two_levels_with_named_variables():
    entry = SUBNET.replace("10.0.@#.0", "10.TIER.@#.0")
    text = "Resources:\n" + "".join(
        section("", entry.replace("Subnet@", f"{tier}Subnet@").replace("TIER", str(number)), "ABC")
        for number, tier in enumerate(["Public", "Private"])
    )
    subnet = resources(text)["Subnet"]
    assert subnet["ForEach"] == {
        "In": ["Public", "Private"],
        "As": "Tier",
        "ForEach": {"In": ["A", "B", "C"], "As": "Zone"},
        "LogicalId": "${Tier}Subnet${Zone}",
    }
    assert subnet["Properties"]["CidrBlock"] == "10.${Tier::Index}.${Zone::Index}.0/24"


def test_a_variable_is_named_after_the_tag_that_it_fills_unless_the_name_is_taken():
    text = servers(*(f"Tags: [{{Key: team, Value: {key}}}]" for key in ("Red", "Blue")), keys=("Red", "Blue"))
    assert resources(text)["Web"]["ForEach"] == {"In": ["Red", "Blue"], "As": "Team"}
    assert resources("Parameters: {Team: {Type: String}}\n" + text)["Web"]["ForEach"] == ["Red", "Blue"]


@pytest.mark.parametrize(
    ("values", "written"),
    [
        (["0", "1", "2"], {"Ref": "Each - 1"}),
        (["0", "16", "32"], {"Ref": "(Each - 1) * 16"}),
        (["99", "98", "97"], {"Ref": "100 - Each"}),
        (["'10'", "'20'", "'30'"], "${Each * 10}"),
        (["node-001", "node-002", "node-003"], "node-${Each | pad 3}"),
        (["true", "false", "false"], {"Ref": "Each == 1"}),
        (["main", "spare-2", "spare-3"], {"Fn::If": [{"Fn::Equals": [{"Ref": "Each"}, 1]}, "main", "spare-${Each}"]}),
        (["a ${HOME} 1", "a ${HOME} 2", "a ${HOME} 3"], "a ${HOME} ${Each}"),
        (["${x | lower} 1", "${x | lower} 2", "${x | lower} 3"], "${x | lower} ${Each}"),
        (["${AWS::Region | lower}"] * 3, "${!AWS::Region | lower}"),
        (["${x | trim}"] * 3, "${x | trim}"),
        (["${Each}"] * 3, "${!Each}"),
        ([f"${{AWS::Region}}-{n}" for n in (1, 2, 3)], {"Fn::Sub": "${!AWS::Region}-${Each}"}),
        ([f"!GetAtt Db{n}.Endpoint.Address" for n in (1, 2, 3)], {"Fn::GetAtt": ["Db${Each}", "Endpoint.Address"]}),
        ([f"'{{{{resolve:ssm:/web/{n}}}}}'" for n in (1, 2, 3)], "{{resolve:ssm:/web/${Each}}}"),
        (
            [f"{{Fn::ImportValue: !Sub '${{Net}}-{n}'}}" for n in (1, 2, 3)],
            {"Fn::ImportValue": {"Fn::Sub": "${Net}-${Each}"}},
        ),
        (["100%d"] * 3, "100%d"),
    ],
)
def test_a_value_that_differs_gets_a_formula(values, written):
    assert resources(servers(*(f"Extra: {value}" for value in values)))["Web"]["Properties"]["Extra"] == written


def test_a_value_that_no_formula_gives_is_a_field_that_texts_can_use_too():
    web = resources(servers(*(f"Note: Listens on port {port}\nPort: {port}" for port in (80, 443, 22))))["Web"]
    assert web["ForEach"]["In"] == [{"Number": 1, "Port": 80}, {"Number": 2, "Port": 443}, {"Number": 3, "Port": 22}]
    assert (web["Properties"]["Note"], web["Properties"]["Port"]) == (
        "Listens on port ${Each.Port}",
        {"Ref": "Each.Port"},
    )


def test_a_long_text_is_cut_around_the_one_piece_that_differs():
    lines = (f"Service: !Sub com.example.${{AWS::Region}}.{name}" for name in ("ecr.api", "ssm", "logs"))
    web = resources(servers(*lines))["Web"]
    assert [item["ServicePart"] for item in web["ForEach"]["In"]] == ["ecr.api", "ssm", "logs"]


def test_a_reference_in_a_text_is_a_field_as_a_whole():
    web = resources(servers(*(f"Note: !Sub Above ${{{name}Limit}}" for name in ("Cpu", "Io", "Net"))), tables=True)[
        "Web"
    ]
    assert web["ForEach"]["In"][0] == {"Number": 1, "Limit": {"Ref": "CpuLimit"}}
    assert web["Properties"]["Note"] == {"Fn::Sub": "Above ${Each.Limit}"}


def test_a_key_that_some_copies_lack_is_a_field_that_defaults_to_no_value():
    web = resources(servers("", "Tenancy: host", ""))["Web"]
    assert web["ForEach"]["Defaults"] == {"Tenancy": {"Ref": "AWS::NoValue"}}


def test_values_that_differ_only_in_type_stay_as_they_are():
    assert resources(servers("Extra: 1", "Extra: true", "Extra: '1'"))["Web"]["Properties"]["Extra"] == {
        "Ref": "Each.Extra"
    }


def test_words_have_no_arithmetic_since_removing_one_would_change_the_others():
    web = resources(servers("Size: 10", "Size: 20", "Size: 30", keys=("Red", "Green", "Blue")))["Web"]
    assert web["Properties"]["Size"] == {"Ref": "Each.Size"}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(servers("Size: 10", "Size: 25", keys=(1, 2)), id="a pair that needs a field"),
        pytest.param(servers("A: 1", "A: !Ref AWS::NoValue", "A: 7"), id="a written AWS::NoValue"),
        pytest.param(servers("A: [x]", "A: [x, y]", "A: []"), id="lists of different lengths"),
        pytest.param(servers(*(f"A: {word * 20}" for word in ("abcd", "efgh", "ijkl"))), id="long values"),
        pytest.param(section("Resources", SERVER.replace("Web@", "@"), ["Red", "Blue"]), id="no shared word"),
        pytest.param(section("Resources", "Topic@:\n  Type: AWS::SNS::Topic\n", [1, 2, 3]), id="too little saved"),
        pytest.param(section("Resources", "@Topic: {Type: AWS::SNS::Topic}\n", "ABCDEFGHIJ"), id="one-line entries"),
    ],
)
def test_what_is_only_shorter_is_not_folded(text):
    assert stays(text)


def test_two_outputs_that_only_look_alike_stay():
    output = "Shop@:\n  Value:\n    Ref: Shop@\n  Description: In use\n  Export:\n    Name: shop-@-\n"
    assert stays("Resources: {Topic: {Type: AWS::SNS::Topic}}\n" + section("Outputs", output, ["Vpc", "Role"]))


def test_a_stranger_is_not_put_in_a_loop_with_a_numbered_family():
    text = section("Resources", SERVER.replace("Web@", "@Server"), ["Dns1", "Dns2", "Dns3", "Mail"])
    assert list(resources(text)) == ["DnsServer", "MailServer"]


def test_tables_takes_more_and_longer_fields():
    text = servers(*(f"Note: {word * 18}" for word in ("abcd", "efgh", "ijkl")))
    assert stays(text)
    assert len(resources(text, tables=True)["Web"]["ForEach"]["In"]) == 3


GROUP = "Resources:\n  Group:\n    Type: AWS::EC2::SecurityGroup\n    Properties:\n      SecurityGroupIngress:\n"


def rules(item, keys):
    return textwrap.indent(section("", item, keys), " " * 6)


RULE = "- IpProtocol: tcp\n  CidrIp: 10.0.0.0/8\n  FromPort: @\n  ToPort: @\n"


def test_a_run_of_list_items_becomes_one_item_among_the_others():
    other = rules("- {IpProtocol: icmp}\n", [1])
    looped = rules("- ForEach: [80, 443, 22]\n  " + RULE[2:], ["!Ref Each"])
    text = folded(GROUP + other + rules(RULE, [80, 443, 22]) + other)
    assert text == "Transform: CountMacro\n" + GROUP + other + looped + other


@pytest.mark.parametrize(
    "item",
    [
        "- !If\n  - Has@\n  - {CidrIp: !Ref Cidr@}\n  - !Ref AWS::NoValue\n",
        "- Fn::If:\n    - Has@\n    - CidrIp:\n        Ref: Cidr@\n    - Ref: AWS::NoValue\n",
        "-\n  Fn::If: [Has@, {CidrIp: !Ref Cidr@}, !Ref AWS::NoValue]\n",
        "- !Ref Cidr@\n",
        "- cidr-@\n",
    ],
)
def test_an_item_that_is_no_mapping_goes_under_yield(item):
    conditions = "Conditions: {" + ", ".join(f"Has{n}: !Equals [a, b]" for n in range(1, 9)) + "}\n"
    (looped,) = resources(conditions + GROUP + rules(item, range(1, 9)))["Group"]["Properties"]["SecurityGroupIngress"]
    assert (list(looped), looped["ForEach"]) == (["ForEach", "Yield"], {"Count": 8})


def test_a_list_in_a_loops_body_gets_a_variable_of_its_own():
    entry = GROUP.removeprefix("Resources:\n").replace("  Group:", "  Group@:") + rules(RULE, [80, 443, 22])
    (looped,) = resources(section("Resources", entry, [1, 2]))["Group"]["Properties"]["SecurityGroupIngress"]
    assert looped["ForEach"] == {"In": [80, 443, 22], "As": "FromPort"}


def test_a_list_of_unrelated_tags_stays():
    tags = "".join(rules(f"- Key: {key}\n  Value: {key[::-1]}\n", [1]) for key in ("team", "cost", "zone", "tier") * 3)
    assert stays(GROUP + tags)


def test_the_rest_of_a_template_with_loops_is_folded():
    text = "Transform: CountMacro\n" + QUEUES + "  Topic: {Type: AWS::SNS::Topic, Count: 2}\n"
    assert list(resources(text)) == ["Queue", "Topic"]


def test_entries_with_anchors_stay_and_the_rest_is_folded():
    anchored = section("", SERVER, [1, 2]).replace("ami-12345678", "&image ami-1", 1).replace("ami-12345678", "*image")
    done = folding(QUEUES + anchored)
    assert done.result.source.text.endswith(anchored)
    assert [loop.name for loop in done.loops] == ["Queue"]
    assert [(each.name, each.reason) for each in done.left_out] == [
        ("Web1, Web2", "Anchors and aliases are left as they are.")
    ]


STACK = """
    Stack@:
      Type: AWS::CloudFormation::Stack
      Properties:
        TemplateURL: PATH
        TimeoutInMinutes: 10
        Parameters:
          Number: "@"
"""


@pytest.mark.parametrize(
    "path",
    ["stack-@.yaml", "/srv/stack-@.yaml", "!Sub in/${AWS::Region}/stack-@.yaml", "!If [Big, big-@.yaml, small.yaml]"],
)
def test_a_local_path_never_varies_by_copy(path):
    assert stays("Conditions: {Big: !Equals [a, b]}\n" + section("Resources", STACK.replace("PATH", path), [1, 2, 3]))


@pytest.mark.parametrize("path", ["stack.yaml", "https://example.com/stack-@.yaml"])
def test_a_shared_path_or_a_url_may_be_in_a_loop(path):
    assert list(resources(section("Resources", STACK.replace("PATH", path), [1, 2, 3]))) == ["Stack"]


@pytest.mark.parametrize(
    ("kind", "line", "reason"),
    [
        ("AWS::Serverless::Function", "CodeUri: src", "SAM CLI"),
        ("AWS::Lambda::Function", "Code: src", "SAM CLI"),
        ("AWS::SQS::Queue", "Tags: {Fn::Transform: {Name: AWS::Include}}", "Fn::Transform"),
        ("My::Own::Queue::MODULE", "Size: 1", "module"),
    ],
)
def test_what_another_tool_reads_first_is_left_out_with_the_reason(kind, line, reason):
    entry = QUEUE.replace("AWS::SQS::Queue", kind).replace("VisibilityTimeout: 60", line)
    done = folding(section("Resources", entry, ["Mail", "Scan"]))
    assert done.loops == []
    assert reason in done.left_out[0].reason


def test_skipping_a_leader_leaves_its_followers_right():
    text = section("Resources", SERVER, [1, 2, 3]) + section("", ADDRESS, [1, 2, 3])
    result = resources(text, skip=["Web"])
    assert list(result) == ["Web1", "Web2", "Web3", "Address"]
    assert result["Address"]["Properties"] == {"InstanceId": {"Ref": "Web${Each}"}}


def versions(*written):
    entry = "Db@:\n  Type: AWS::RDS::DBInstance\n  Properties:\n    Engine: mysql\n    Port: 3306\n    Version: ?\n"
    text = section("Resources", entry, range(1, len(written) + 1))
    for version in written:
        text = text.replace("?", version, 1)
    return text


@pytest.mark.parametrize(
    "written",
    [("13.1", "13.10", "13.1"), ("13.10", "14.20", "15.30"), ("0644", "0600", "0755"), ("false", "no", "false")],
)
def test_a_scalar_that_a_loop_would_spell_otherwise_is_not_folded(written):
    assert not any(len(loop.members) == 3 for loop in folding(versions(*written)).loops)


def test_such_a_scalar_stays_in_the_body_if_all_copies_have_it():
    assert "Version: 13.10\n" in folded(versions("13.10", "13.10", "13.10"))


def test_a_url_keeps_its_scheme_since_packaging_would_take_it_for_a_path():
    stack = """
        @Stack:
          Type: AWS::CloudFormation::Stack
          Properties:
            TemplateURL: https://b@#x@#.example/stack.yaml
            TimeoutInMinutes: 30
            Parameters:
              Base: https://b@#x@#.example
              Purpose: long enough that one short field is a small share of the text
    """
    assert "TemplateURL: $" not in folding(section("Resources", stack, ["Web", "Api", "Admin"])).result.source.text


def test_loops_with_the_same_words_share_them_without_a_reference():
    rule = "@Rule%:\n  Type: AWS::Events::Rule\n  Properties:\n    Name: @\n    State: ENABLED\n    Kind%: [x]\n"
    keys = [side + tier for side in ("In", "Out") for tier in ("Public", "Private")]
    rules = (rule.replace("%", kind) for kind in ("Allow", "Deny"))
    done = folding("Resources:\n" + "".join(section("", each, keys) for each in rules))
    assert [loop.like for loop in done.loops] == [("Rules",), ("Rules",)]


def test_copies_in_falling_order_keep_the_comments_above_the_first():
    comments = "  # One for each shard.\n  # Never remove the last.\n"
    text = folded("Resources:\n" + comments + section("", QUEUE.replace("@Queue", "Queue@"), [3, 2, 1]))
    assert f"{comments}  Queue:\n" in text

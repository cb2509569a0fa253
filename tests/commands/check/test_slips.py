"""Loops that expand, but probably not as they were meant to."""

import json

import pytest


def with_text(text, variable="Tenant", key="Name"):
    return f"""
        Resources:
          It:
            Type: Custom::It
            ForEach: {{In: [{{Id: a}}], As: {variable}, Key: a, Let: {{Bucket: b}}}}
            Properties: {{{key}: {json.dumps(text)}}}
    """


@pytest.mark.parametrize(
    ("text", "variable", "meant"),
    [
        ("${Tennant.Id}", "Tenant", "${Tenant.Id}"),
        ("a-${tenant}", "Tenant", "${Tenant}"),
        ("${Tenat}", "Tenant", "${Tenant}"),
        ("${Bukcet}", "Tenant", "${Bucket}"),
        ("${Eahc + 1}", "Each", "${Each + 1}"),
        ("a-$Each", "Each", "${Each}"),
        ("a-{Each}", "Each", "${Each}"),
        ("a-${count.index}", "Each", "${Each::Index}"),
        ("${each.value.Id}", "Tenant", "${Tenant.Id}"),
        ("{{ loop.index }}", "Each", "${Each::Number}"),
        ("a-{{ Each }}", "Each", "${Each}"),
        ("a-{{Tenant.Id | upper}}", "Tenant", "${Tenant.Id | upper}"),
        ("${upper(Each)}", "Each", "${Each | upper}"),
        ("a-Each.Id", "Each", "${Each.Id}"),
        ("Each.Id", "Each", "!Ref Each.Id"),
        ("Tenant::Index", "Tenant", "!Ref Tenant::Index"),
    ],
)
def test_a_placeholder_that_is_nearly_a_variable(findings, text, variable, meant):
    (found,) = findings(with_text(text, variable))
    assert (found.rule, found.line, found.fix) == ("near-variable", 5, f"Did you mean {meant}?")


@pytest.mark.parametrize(
    "text",
    [
        *("${Tenant.Id}", "${!Tennant}", "${TENANT}", "${tenant:-a}", "${aws:tenant}", "${aws:PrincipalTag/Tenant}"),
        *("${TenantArn}", "${HOME}", "tenant=a; echo ${tenant}", "for Tenants in a; do echo ${Tenants}; done"),
        *("#!/bin/sh\necho ${tenant}", "Tenant", "Tenant.example.com", "{{ name }}", "{{resolve:ssm:Tenant}}"),
    ],
)
def test_other_peoples_placeholders_pass(findings, text):
    assert findings(with_text(text)) == []


@pytest.mark.parametrize("text", ["${Tennant | lower}", "${items | length}", "${Ownr${Tenant.Id} | upper}"])
def test_a_filter_on_an_unknown_name(findings, text):
    assert [found.rule for found in findings(with_text(text + "${Tenant.Id}"))] == ["near-variable"]


def test_a_filter_on_a_computed_name_that_exists_passes(findings):
    parameters = "Parameters: {Ownera: {Type: String, Default: ops}}"
    assert findings(f"{with_text('${Owner${Tenant.Id} | upper}')}    {parameters}") == []


def test_a_name_that_the_resource_defines_for_another_tool_passes(findings):
    assert findings(with_text("${Tenants}", key="DefinitionSubstitutions: {Tenants: a}, Definition")) == []


def test_variables_are_in_scope_through_like_and_only_inside_their_loop(findings):
    found = findings("""
        Resources:
          Model: {Type: Custom::It, ForEach: {In: [a], As: Tenant}}
          Follower: {Type: Custom::It, ForEach: {Like: Model}, Properties: {"${Tennant}": a}}
          Plain:
            Type: Custom::It
            Properties:
              Outside: ${Prot}
              Inside: [{ForEach: {In: [1], As: Port}, Yield: "${Prot}"}]
    """)
    assert [each.line for each in found] == [3, 8]


def test_arithmetic_on_parameters_alone_in_plain_text(findings):
    (found,) = findings("""
        Parameters: {Size: {Type: Number, Default: 1}}
        Resources:
          It: {Type: Custom::It, Count: 1, Properties: {Stays: "${Size + 1}", Computed: "${Size + Each}"}}
    """)
    assert (found.rule, found.path[-1], found.fix) == ("near-variable", "Stays", "To compute it, add !Sub.")


def peers(reference):
    return f"""
        Resources:
          Net: {{Type: Custom::Net, ForEach: [a, b]}}
          Link:
            Type: Custom::Link
            ForEach: {{Like: Net}}
            Properties:
              Peers: [{{ForEach: {{Like: Net, As: Peer}}, Name: !Ref Peer, Id: {reference}}}]
    """


@pytest.mark.parametrize("reference", ["!Ref Net", "!GetAtt Net.Arn", "!Sub 'id-${Net.Arn}'"])
def test_a_bare_reference_that_passes_over_an_inner_like(findings, reference):
    (found,) = findings(peers(reference))
    assert (found.rule, found.line) == ("outer-pairing", 7)
    for selected in ("Net(Peer::Key)", "Net(Each::Key)"):
        assert selected in found.fix
        assert findings(peers(f"!Ref '{selected}'")) == []


def test_a_bare_reference_that_pairs_with_the_inner_level_passes(findings):
    assert findings(peers("!Ref Net").replace("ForEach: {Like: Net}", "ForEach: [x, y]")) == []


def keeping(options, key):
    return f"""
        Parameters:
          Free: {{Type: CommaDelimitedList, Default: a}}
          Some: {{Type: CommaDelimitedList, Default: a, AllowedValues: [a, b]}}
          Env: {{Type: String, Default: test, AllowedValues: [test, prod]}}
          Size: {{Type: Number, Default: 1, MaxValue: 3}}
        Mappings:
          Teams: {{test: {{Names: [a]}}, prod: {{Names: [a, b]}}}}
        Resources:
          Model: {{Type: Custom::It, ForEach: !FindInMap [Teams]}}
          It: {{Type: Custom::It, ForEach: {{{options}, Keep: {{"{key}": Old}}}}}}
    """


@pytest.mark.parametrize(
    ("options", "possible", "impossible"),
    [
        ("In: !Ref Some", "b", "zz"),
        ("In: !FindInMap [Teams, !Ref Env, Names]", "b", "zz"),
        ("Count: !Ref Size", "3", "4"),
        ("In: !FindInMap [Teams], Where: !Ref Each::Key == 'test'", "prod", "zz"),
        ("Like: Model", "prod", "zz"),
    ],
)
def test_a_keep_key_that_nothing_could_supply(findings, options, possible, impossible):
    assert findings(keeping(options, possible)) == []
    (found,) = findings(keeping(options, impossible))
    assert (found.rule, found.path[-2:]) == ("unmatched-keep", ("Keep", impossible))
    assert possible in found.fix


def test_a_free_parameter_could_supply_any_keep_key(findings):
    assert findings(keeping("In: !Ref Free", "zz")) == []


def test_a_partition_that_athena_fills_in_is_no_slip(findings):
    template = """
        Resources:
          Table:
            Type: AWS::Glue::Table
            ForEach: {In: [a], As: Region}
            Properties: {Parameters: {projection.region.type: enum, storage.location.template: "s3://b/${region}"}}
    """
    assert findings(template) == []
    assert [found.rule for found in findings(template.replace("projection.region", "projection.day"))] == [
        "near-variable"
    ]


@pytest.mark.parametrize(
    ("declaration", "test", "is_suspect"),
    [
        ("Type: String, Default: 'preprod,dev'", "Stages | contains 'prod'", True),
        ("Type: String, Default: '[\"preprod\"]'", "Stages | contains Each", True),
        ("Type: String, Default: '[\"preprod\"]'", "Stages | json | contains Each", False),
        ("Type: CommaDelimitedList, Default: 'preprod,dev'", "Stages | contains 'prod'", False),
        ("Type: String, Default: preprod", "Stages | contains 'prod'", False),
        ("Type: String, Default: 'a,b'", "Stages | contains ','", False),
    ],
)
def test_contains_on_text_that_holds_a_list(findings, declaration, test, is_suspect):
    found = findings(f"""
        Parameters: {{Stages: {{{declaration}}}}}
        Resources:
          Base: {{Type: Custom::It}}
          It: {{Type: Custom::It, ForEach: {{In: [prod], Where: !Ref "{test}"}}}}
    """)
    assert [(each.rule, each.line) for each in found] == [("text-as-list", 4)] * is_suspect

"""The rules follow the template's own `Let` and `Loops`."""

import pytest


def shared(loop="In: {a: {}}", let="", body="", note="a"):
    return f"""
        Transform: CountMacro
        Metadata:
          CountMacro:
            Let: {{{let}}}
            Loops:
              Jobs: {{{loop}}}
        Resources:
          Queue: {{Type: AWS::SQS::Queue, ForEach: {{Like: Jobs}}, Properties: {{{body}}}, Metadata: {{A: {note}}}}}
    """


def found_in(cli, template, code):
    cli.write(template)
    return [(each["rule"], each["line"]) for each in cli.check("t.yaml", code=code)]


DELAY = "DelaySeconds: !Ref Each.Delay"


@pytest.mark.parametrize(
    ("template", "rule", "line", "code"),
    [
        (shared(let="Idle: 1"), "unused-entry", 4, 0),
        (shared(let="Idle: 1", body="QueueName: Idle"), "unused-entry", 4, 0),
        (shared().replace("{Like: Jobs}", "[a]"), "unused-entry", 6, 0),
        (shared("In: {a: {Dealy: 1}}, Defaults: {Delay: 0}", body=DELAY), "unread-field", 6, 1),
        (shared("In: {a: {Dealy: 1}}", body=f"{DELAY} | default 0"), "unread-field", 6, 1),
        (shared("In: !Ref Rows, Defaults: {Delay: 0}", "Rows: {a: {Dealy: 1}}", DELAY), "unread-field", 4, 1),
        (shared("In: {a: {Dealy: 1}}, Defaults: !Ref Base", "Base: {Delay: 0}", DELAY), "unread-field", 6, 1),
        (shared("In: [se, no]"), "retyped-item", 6, 1),
        (shared("In: !Ref Lands", "Lands: [se, no]"), "retyped-item", 4, 1),
        (shared("In: [a], As: Task", note="'${Task}-${Tsak}'"), "near-variable", 8, 0),
        (shared("In: {a: {Delay: 5000}}", body=DELAY), "E3034", 6, 1),
        (shared("In: {a: {Delay: 5000}, b: {}}", body=f"{DELAY} | default 0"), "E3034", 6, 1),
        (
            shared(
                "In: !Ref Rows, Defaults: {Delay: 0}",
                "Rows: {a: {Prod: {Delay: 5000}}}",
                "DelaySeconds: !Ref Each | merge Each.Prod | get 'Delay'",
            ),
            "E3034",
            4,
            1,
        ),
        (shared("In: !Ref Rows", "Rows: {a: {Delay: 1}, b: {Delay: 5000}}", DELAY), "E3034", 4, 1),
    ],
)
def test_a_fault_is_found_where_it_is_written(cli, template, rule, line, code):
    assert found_in(cli, template, code) == [(rule, line)]


def test_what_only_these_entries_read_is_used(cli):
    template = shared(
        "In: !Ref Rows, Where: IsOn",
        "Rows: !FindInMap [M], Name: !Sub '${Stage}-x'",
        "QueueName: !Sub '${Name}-${Each::Key}'",
    )
    template += """
        Parameters: {Stage: {Type: String, Default: a}, Switch: {Type: String, Default: a}}
        Mappings: {M: {a: {Size: 1}}}
        Conditions: {IsOn: !Equals [!Ref Switch, a]}
    """
    assert found_in(cli, template, 0) == []


@pytest.mark.parametrize(
    ("let", "use"),
    [
        ("", "!Ref Each | tojson"),
        ("Field: Dealy", "!Ref Each | get Field"),
        ("Base: {}", "!Ref Base | merge Each | tojson"),
    ],
)
def test_a_record_that_an_expression_takes_whole_is_read(cli, let, use):
    template = shared("In: {a: {Dealy: x}}, Defaults: {Delay: 0}", let, note=use)
    assert found_in(cli, template, 0) == []


def test_a_keep_key_that_a_shared_loop_could_never_supply(cli):
    template = shared("In: !Ref Names").replace("{Like: Jobs}", "{Like: Jobs, Keep: {KEY: Old}}")
    template += "    Parameters: {Names: {Type: CommaDelimitedList, Default: a, AllowedValues: [a, b]}}"
    assert found_in(cli, template.replace("KEY", "b"), 0) == []
    assert found_in(cli, template.replace("KEY", "zz"), 0) == [("unmatched-keep", 8)]

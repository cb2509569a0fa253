"""`count-macro fold FOLDER`."""

import json

from tests.support.command_line import Cli

QUEUE = "  Queue%d:\n    Type: AWS::SQS::Queue\n    Properties:\n      DelaySeconds: 5\n"


def queues(count):
    return "Resources:\n" + "".join(QUEUE % number for number in range(1, count + 1))


def test_it_lists_the_savings_and_writes_nothing(tmp_path):
    cli = Cli(tmp_path)
    texts = {"few.yaml": queues(4), "one.yaml": queues(1), "sub/many.yaml": queues(9)}
    for name, text in texts.items():
        cli.write(text, name)
    first, second, total = cli.run("fold", ".").stdout.splitlines()
    assert first.startswith("sub/many.yaml: 1 loop, from 37 lines to ") and second.startswith("few.yaml: 1 loop")
    assert total.startswith("2 of 3 templates would fold")
    assert "only surveyed" in cli.run("fold", ".", "--write", code=2).stderr
    assert {name: (tmp_path / name).read_text() for name in texts} == texts


def test_a_fault_in_one_file_fails_the_run_and_hides_no_other(tmp_path):
    cli = Cli(tmp_path)
    cli.write(queues(4), "good.yaml")
    cli.write(queues(1) + "  [", "bad.yaml")
    done = cli.run("fold", ".", "--format", "json", code=1)
    assert [each["file"] for each in json.loads(done.stdout)["templates"]] == ["good.yaml"]
    assert json.loads(done.stderr)["diagnostics"][0]["file"] == "bad.yaml"

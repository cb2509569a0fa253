"""A SAM configuration gives the values that the SAM CLI's own `deploy` command finds in it."""

import contextlib
import json
import random
import subprocess
from pathlib import Path

from count_macro.inputs.samconfig import samconfig_for
from count_macro.reporting.findings import InputError
from tests.support.command_line import write
from tests.support.emulator.sam import EXECUTABLE

SEED, CASES = 7, 600
TEMPLATE = "Resources: {Queue: {Type: 'AWS::SQS::Queue'}}"
NAMES = ["A", "B", "C1", "A", "B", '"A"', "'B'", "a_b", "é"]
VALUES = [
    *("1", "x,y", "a=b", "", "東京", "it's", "a\\ b", "a\\b", "'", '"', "\\"),
    *('"x y"', "'x y'", '""', "''", '"a\\"b"', "'a\\'b'", "\"'q'\"", '"a\nb"', "'x", '"x"y'),
]
SEPARATORS = [" ", " ", " ", " ", "  ", ", ", ",", "\n", "\n  ", " \n", "\t", ";"]
SCALARS = {
    "toml": ["1", "1.10", "1e3", "0x1F", "1_000", "+1", "true", "2024-01-02", "12:30:00", '["x", " y ", "", 2, false]'],
    "yaml": [
        *("no", "yes", "on", "12:30", "010", "0o10", "0x1F", "1_000", "1.10", "1e3", ".5", "true", "FALSE", "~", ""),
        *("2024-01-02", "2024-01-02T03:04:05Z", "[no, ' y ', '', ~, 2, 1.50]", "[[a], b]", "{k: v}", "!Ref x"),
    ],
}
# The files, the SAM CLI's arguments, and the template that it then deploys.
DEPLOYS = 'version = 0.1\n[default.deploy.parameters]\nparameter_overrides = "{}"\n'
IN_YAML = "version: 0.1\ndefault: {{deploy: {{parameters: {{parameter_overrides: {}}}}}}}"
LAYOUTS = [
    ({"samconfig.toml": DEPLOYS.format("A=1"), "samconfig.yaml": IN_YAML.format("A=2")}, [], "template.yaml"),
    ({"samconfig.yml": IN_YAML.format("A=1"), "samconfig.yaml": IN_YAML.format("A=2")}, [], "template.yaml"),
    ({"samconfig.toml": DEPLOYS.format("A=1") + 'template_file = "infra/t.yaml"'}, [], "infra/t.yaml"),
    ({"samconfig.toml": DEPLOYS.format("A=1") + 'template = "./a/b/t.yaml"'}, [], "a/b/t.yaml"),
    ({"samconfig.toml": DEPLOYS.format("A=1")}, [], ".aws-sam/build/template.yaml"),
    ({"samconfig.toml": DEPLOYS.format("A=1")}, ["-t", "infra/t.yaml"], "infra/t.yaml"),
    ({"infra/samconfig.toml": DEPLOYS.format("A=1")}, ["-t", "infra/t.yaml"], "infra/t.yaml"),
    ({"infra/b.toml": DEPLOYS.format("A=1")}, ["-t", "infra/t.yaml", "--config-file", "b.toml"], "infra/t.yaml"),
    (
        {
            "samconfig.toml": DEPLOYS.format("file://p/a.yaml"),
            "p/a.yaml": "$include: file://b.toml",
            "p/b.toml": "A = 1",
        },
        [],
        "template.yaml",
    ),
    (
        {"samconfig.yaml": "a: &a {A: 1, B: 2}\n" + IN_YAML.format("[{<<: *a, B: 3}, [*a, {A: 4}]]")},
        [],
        "template.yaml",
    ),
    ({"samconfig.toml": DEPLOYS.replace('"{}"', '{\nA = "1",\nB = 2,\n}')}, [], "template.yaml"),
    ({"samconfig.toml": DEPLOYS.replace('"{}"', '"""\nA=1 \nB=2\n"""').replace("\n", "\r\n")}, [], "template.yaml"),
]


def pairs(rng):
    def pair():
        form = rng.choice(["{}={}"] * 6 + ["ParameterKey={},ParameterValue={}", "{} = {}"])
        return form.format(rng.choice(NAMES), rng.choice(VALUES)) + rng.choice(SEPARATORS)

    text = "".join(pair() for _ in range(rng.randrange(5)))
    # The SAM CLI takes exponential time over what follows a quote that is never closed.
    tails = (text.rpartition(quote)[2] for quote in "\"'" if quote in text)
    return text if all(len(tail) < 17 for tail in tails) else pairs(rng)


def setting(rng, language, includes):
    """The text of one value for parameter_overrides. JSON's strings are also TOML's and YAML's."""
    form = rng.choice(["text"] * 4 + ["mapping", "mapping", "list", "include" if includes else "text"])
    if form == "list":
        return f"[{', '.join(setting(rng, language, includes) for _ in range(rng.randrange(3)))}]"
    if form == "mapping":
        choices = [*SCALARS[language], *map(json.dumps, VALUES)]
        sign = " = " if language == "toml" else ": "
        return f"{{{', '.join(name + sign + rng.choice(choices) + ' ' for name in rng.sample(NAMES[:3], 2))}}}"
    return json.dumps(pairs(rng) if form == "text" else "file://more.yaml")


def random_layout(rng):
    language = rng.choice(["toml", "yaml"])
    lines = ["version = 0.1" if language == "toml" else "version: 0.1"]
    for environment in ("default", "prod"):
        lines += [] if language == "toml" else [f"{environment}:"]
        for command in rng.sample(["global", "deploy", "build"], rng.choice([2, 3])):
            settings = {"parameter_overrides": setting(rng, language, True), "region": f'"eu-west-{rng.randrange(9)}"'}
            chosen = rng.choice([list(settings), list(settings), ["region"], ["parameter_overrides"]])
            if language == "toml":
                lines += [f"[{environment}.{command}.parameters]", *(f"{key} = {settings[key]}" for key in chosen)]
            else:
                lines += [f"  {command}:", "    parameters:", *(f"      {key}: {settings[key]}" for key in chosen)]
    files = {f"samconfig.{language}": "\n".join(lines), "more.yaml": setting(rng, "yaml", False)}
    return files, rng.choice([[], ["--config-env", "prod"]]), "template.yaml"


def ours(folder, arguments, template):
    options = dict(zip(arguments[::2], arguments[1::2], strict=True))
    with contextlib.chdir(folder):
        try:
            config = samconfig_for(template, NAMES, options.get("--config-file"), options.get("--config-env"))
        except InputError:
            return None
    overrides = {given.name: given.text for given in config.overrides}
    return {"template": str((folder / template).resolve()), "overrides": overrides, "region": config.region}


def test_the_values_are_those_of_sam_deploy(tmp_path):
    rng = random.Random(SEED)
    layouts = [*LAYOUTS, *(random_layout(rng) for _ in range(CASES))]
    cases = []
    for number, (files, arguments, template) in enumerate(layouts):
        for name, text in (files | {template: TEMPLATE}).items():
            write(tmp_path / str(number), name, text)
        cases.append((str(tmp_path / str(number)), arguments))
    command = [EXECUTABLE.with_name("python"), "-I", "-X", "utf8", Path(__file__).parents[1] / "support/sam_options.py"]
    done = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout)

    for (files, arguments, template), (folder, _), answer in zip(layouts, cases, answers, strict=True):
        assert ours(Path(folder), arguments, template) == answer, (files, arguments)
    assert None not in answers[: len(LAYOUTS)]
    assert sum(bool(answer and answer["overrides"]) for answer in answers) > CASES / 3
    assert answers.count(None) > CASES / 50

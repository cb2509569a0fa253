"""Spoils valid events at random. For a long run: `python -m tests.support.mutation FIRST_SEED ROUNDS`."""

import copy
import json
import random
import sys
from pathlib import Path

from count_macro.core.limits import Limits
from count_macro.engine.run import Run
from tests.support.cases import build_event, invoke, load_all

CASES = Path(__file__).parent.parent / "language" / "cases"
EVENTS = [build_event(case) for path in sorted(CASES.glob("*.yaml")) for case in load_all(path.read_text("utf-8"))]
KEYS = """Count ForEach In Like As Start Key Defaults Let Where LogicalId Keep BatchSize OrderBy Distinct Chunk Fields
Id Yield Ref Condition DependsOn
Type Properties Value ExplodeMap ResourceName Each::Cycle Fn::If Fn::Sub Fn::GetAtt Fn::Join Fn::Select Fn::Split
Fn::Length Fn::FindInMap Fn::Cidr Fn::And Fn::Or Fn::Not Fn::Equals Fn::Contains Fn::ForEach::X Fn::Transform
DefaultValue Default NoEcho Resources ${Each} %d""".split()  # noqa: SIM905
PIECES = [
    *"${}()[]*.'|+-/%<>=!:, \n\0\\\"é٣²\ud800",
    *["${", "${!", "Each", "::", "::Index", "::Key", "::LogicalId", "(*)", "| pad ", "| snake", "%d", "%s", "0", "1"],
    *["| json", "| length", "| first ", "| replace ", "| has ", "| contains ", "| bucket ", "| host ", "\t", " * 2"],
    *["| default ", "| get ", "| merge ", "| concat ", "| split ", "| join ", "| sum", "| tojson"],
    *[" and ", " or ", "not ", " if ", " else "],
    *["AWS::NoValue", "AWS::Region", "!Explode ", "{{resolve:", "--resource ", "true", "9" * 40],
]
SCALARS = [None, True, False, 0, 1, -1, 2.5, 1e308, 10**40, "", float("inf")]


def slots(node):
    for step, child in list(node.items() if isinstance(node, dict) else enumerate(node)):
        yield node, step
        if isinstance(child, dict | list):
            yield from slots(child)


def any_text(rng, words):
    pieces = list(rng.choice(words)) if rng.random() < 0.7 else []
    for _ in range(rng.randrange(4)):
        at = rng.randint(0, len(pieces))
        pieces[at : at + rng.randrange(3)] = [rng.choice(PIECES if rng.random() < 0.8 else words)]
    return "".join(pieces)


def any_json(rng, words, parts, depth=0):
    kind = rng.randrange(7 if depth < 3 else 4)
    if kind < 4:
        return [rng.choice(SCALARS), any_text(rng, words), rng.choice(words), copy.deepcopy(rng.choice(parts))][kind]
    values = [any_json(rng, words, parts, depth + 1) for _ in range(1 if kind == 5 else rng.randrange(4))]
    return values if kind == 4 else {rng.choice(KEYS): value for value in values}


def spoiled(seed):
    rng = random.Random(seed)
    holder = [copy.deepcopy(rng.choice(EVENTS))]
    donors = [holder[0]["fragment"], rng.choice(EVENTS)["fragment"]]
    parts = [node[step] for donor in donors for node, step in slots(donor)] or [{}]
    words = [word for node, step in slots(holder) for word in (step, node[step]) if isinstance(word, str)]
    for _ in range(rng.choice((1, 1, 2, 3))):
        node, step = rng.choice(list(slots(holder)))
        action = rng.random()
        if isinstance(node, dict) and action < 0.25:
            key = rng.choice(KEYS) if action < 0.17 else any_text(rng, words)
            node[key] = node.pop(step) if rng.random() < 0.4 else any_json(rng, words, parts)
        elif isinstance(node[step], str) and action < 0.6:
            node[step] = any_text(rng, [node[step]] * 3 + [rng.choice(words)])
        else:
            node[step] = any_json(rng, words, parts)
    return holder[0]


def trouble(event):
    """What is wrong with the handler's reply, or None."""
    reply, _ = invoke(event)
    message = reply.get("errorMessage", "")
    if reply["status"] == "success":
        return _leak(event)
    if "internal error" in message or not 0 < len(message) <= 1000 or not message.isprintable():
        return ascii(message)
    return None if ": " in message else f"no path in {message!a}"


def _leak(event):
    """Looks for the engine's own types in a result, and for a result that is larger than was charged."""
    values = (event.get("templateParameterValues") or {}) | {"AWS::Region": event.get("region"), "AWS::AccountId": "1"}
    name = (event.get("transformId") or "").rpartition("::")[2]
    run = Run(event["fragment"], values, name, Limits(), handed=event.get("params"))
    result = [run.expand()]
    for node, step in slots(result):
        if type(node[step]) not in (dict, list, str, int, float, bool, type(None)):
            return f"a {type(node[step]).__name__} under {step!a}"
    size = len(json.dumps(result[0], separators=(",", ":"), ensure_ascii=False).encode(errors="replace"))
    return f"{size} bytes, but {run.context.budget.spent} charged" if size > run.context.budget.spent else None


if __name__ == "__main__":
    first, rounds = map(int, sys.argv[1:])
    for seed in range(first, first + rounds):
        if found := trouble(spoiled(seed)):
            print(seed, found, file=sys.stderr)

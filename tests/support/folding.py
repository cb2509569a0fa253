"""Folds text in this process, and checks the result with the library, apart from fold's own proof."""

import textwrap

import count_macro
from count_macro.commands.fold.run import Options, fold
from count_macro.documents.reader import parse_template


def tree(text):
    return parse_template(text, "t.yaml").tree


def section(name, entry, keys, joint=""):
    """A section with `entry` once for each key. In it, `@` is the key, `@-` that in lower case and `@#` its place."""
    entry = textwrap.indent(textwrap.dedent(entry).lstrip("\n"), "  ")
    copies = (
        entry.replace("@-", str(key).lower()).replace("@#", str(place)).replace("@", str(key))
        for place, key in enumerate(keys)
    )
    return f"{name}:\n" * bool(name) + joint.join(copies)


def folding(text, **options):
    """Whatever is folded must expand to the original, and must not fold any further."""
    done = fold(parse_template(text, "t.yaml"), Options(**options))
    if done.loops:
        name = options.get("macro_name")
        assert _deployed(done.result.source.text, name) == _deployed(text, name)
        assert fold(done.result, Options(**options)).loops == []
    else:
        assert done.result.source.text == text
    return done


def folded(text, **options):
    """The text, which must have been folded with nothing left out."""
    done = folding(text, **options)
    assert (done.left_out, done.refusal) == ([], None)
    assert done.loops
    return done.result.source.text


def stays(text, **options):
    """Whether fold leaves the text alone because it sees no good loop, and not because a proof failed."""
    done = folding(text, **options)
    return (done.loops, done.left_out, done.refusal) == ([], [], None)


def _deployed(text, macro_name):
    result = count_macro.expand(tree(text), macro_name=macro_name)
    return {key: _typed(value) for key, value in result.items() if key != "Transform"}


def _typed(node):
    if isinstance(node, dict):
        split = {key: value.split(".", 1) for key, value in node.items() if key == "Fn::GetAtt" and type(value) is str}
        return {key: _typed(value) for key, value in (node | split).items()}
    return list(map(_typed, node)) if isinstance(node, list) else (type(node), node)


QUEUE = """
    @Queue:
      Type: AWS::SQS::Queue
      Properties:
        QueueName: !Sub ${AWS::StackName}-@-
        VisibilityTimeout: 60
        MessageRetentionPeriod: 86400
"""
LONG_QUEUE = QUEUE + "".join(f"        Setting{number}: fixed\n" for number in range(9))
QUEUES = section("Resources", QUEUE, ["Mail", "Scan", "Bill"])

"""Templates that break a limit, each in another way. The tests check the refusal, and the benchmark times it."""

from collections.abc import Callable

from .workloads import Json

_EACH = {"Ref": "Each"}


def _topic(loop: dict[str, Json], value: Json = "x", **sections: Json) -> dict[str, Json]:
    return {**sections, "Resources": {"Topic": {"Type": "AWS::SNS::Topic", **loop, "Properties": {"Value": value}}}}


def _nested(depth: int, wrap: Callable[[Json, int], Json], core: Json) -> Json:
    for level in range(depth):
        core = wrap(core, level)
    return core


def _levels(depth: int, count: int, **innermost: Json) -> dict[str, Json]:
    core = {"Count": count, "As": "Last", **innermost}
    return {"ForEach": _nested(depth - 1, lambda inner, n: {"Count": count, "As": f"V{n}", "ForEach": inner}, core)}


def _lets(length: int, first: Json, following: Callable[[str], Json]) -> dict[str, Json]:
    chain = {"L0": first} | {f"L{n + 1}": following(f"L{n}") for n in range(length)}
    return _topic({"ForEach": {"Count": 1, "Let": dict(reversed(chain.items()))}}, {"Ref": f"L{length}"})


def _exploded(fields: dict[str, str]) -> dict[str, Json]:
    return _topic({"ExplodeMap": "Map"}, "!Explode F00", Mappings={"Map": {"a": fields}})


def _many(value: Json, count: int = 99_000) -> dict[str, Json]:
    return _topic({}, [{"ForEach": {"Count": count}, "Yield": value}])


def _condition_chain(length: int) -> dict[str, Json]:
    chain = {f"C{n}": {"Fn::And": [{"Condition": f"C{n + 1}"}] * 2} for n in range(length)}
    return _topic({"Count": {"Fn::If": ["C0", 1, 2]}}, Conditions=chain | {f"C{length}": {"Fn::Equals": [1, 1]}})


def _doubling_items(depth: int) -> dict[str, Json]:
    def level(inner: Json, number: int) -> Json:
        return {"In": [[{"Ref": f"V{number + 1}"}, {"k": {"Ref": f"V{number + 1}"}}]], "As": f"V{number}", **inner}

    loop = _nested(depth, lambda inner, n: {"ForEach": level(inner, n)}, {})
    return _topic({}, [{"ForEach": {"In": [["x"]], "As": f"V{depth}", **loop}, "Yield": {"Ref": "V0"}}])


def _mistyped_keep() -> dict[str, Json]:
    names = [f"service-{number}.internal.example.org" for number in range(499)]
    keep = {name.replace("internal", "intrenal"): f"Old{number}" for number, name in enumerate(names)}
    return _topic({"ForEach": {"In": {"Fn::Split": [",", ",".join(names)]}, "Keep": keep}})


def _matched(pattern: str, length: int) -> dict[str, Json]:
    return _topic({"ForEach": {"In": {"a": {"Name": "a" * length}}, "Fields": {"Name": {"AllowedPattern": pattern}}}})


def _all_to_all() -> dict[str, Json]:
    return _topic({"Count": 500}, [{"Ref": "Topic(*)"}] * 2000)


# For each: the template, and a text that the refusal must hold.
EXCESSES: dict[str, tuple[Callable[[], dict[str, Json]], str]] = {
    "501 resources": (lambda: _topic({"Count": 501}), "500 resources"),
    "201 outputs": (lambda: _topic({}, Outputs={"Out": {"Count": 201, "Value": "x"}}), "200 outputs"),
    "a huge count": (lambda: _topic({"Count": 10**12}), "100,000 items"),
    "a count of 5,000 digits": (lambda: _topic({"Count": "9" * 5000}), "digits"),
    "an operand of 5,000 digits": (lambda: _topic({"Count": 1}, "${Each + " + "9" * 5000 + "}"), "digits"),
    "levels with a huge product": (lambda: _topic(_levels(4, 1000)), "500 resources"),
    "the same, all dropped": (lambda: _topic(_levels(4, 1000, Where={"Ref": "Last < 0"})), "limit"),
    "the same, with a product that only running them shows": (
        lambda: _topic(_levels(2, 1000, Count={"Ref": "V0 + 999"}, Where={"Ref": "Last < 0"})),
        "limit",
    ),
    "the same, all empty": (
        lambda: _topic(_levels(2, 50_000, Count={"Ref": "V0 * 0 + 2"}, ForEach=[])),
        "100,000 items",
    ),
    "list loops with a huge product": (
        lambda: _topic({}, _nested(30, lambda body, n: [{"ForEach": {"Count": 2, "As": f"V{n}"}, "Yield": body}], "x")),
        "limit",
    ),
    "a few copies of a huge body": (lambda: _topic({"Count": 3}, "x" * 400_000), "1,000,000"),
    "many copies of a huge body": (lambda: _topic({"Count": 500}, ["${Each}"] * 20_000), "1,000,000"),
    "many items of a huge body": (lambda: _many("x" * 900_000), "1,000,000"),
    "many items of a dense body": (lambda: _many([_EACH] * 1000), "1,000,000"),
    "many items with computed names": (lambda: _many([{"Ref": "A${Each}"}] * 10), "1,000,000"),
    "many items with inline conditions": (lambda: _many([{"Fn::If": [{"Ref": "Each > 1"}, 1, 2]}] * 20), "1,000,000"),
    "many items that are all faulty": (lambda: _many([{"Ref": "Each.Typo"}] * 50), "no field"),
    "many items with a long sum": (lambda: _many("${Each" + "+1" * 50_000 + "}"), "1,000,000"),
    "a huge value in many places": (
        lambda: _topic({"ForEach": {"In": {"a": "x" * 500_000}}}, {"Fn::Sub": "${Each}" * 50_000}),
        "1,000,000",
    ),
    "all copies in every copy": (_all_to_all, "1,000,000"),
    "pad with a huge width": (lambda: _topic({"Count": 1}, "${Each | pad 999999999999}"), "1,000,000"),
    "replace that doubles": (lambda: _topic({"Count": 1}, "${Each" + " | replace 1 11" * 60 + "}"), "1,000,000"),
    "many items that each read long JSON": (
        lambda: _many({"Ref": "'[1," + "0," * 20_000 + "0]' | replace 1 Each | json | length"}),
        "1,000,000",
    ),
    "many items that each filter long text": (
        lambda: _many({"Ref": "'" + "aB" * 100_000 + "' | snake | first Each | last 1"}),
        "1,000,000",
    ),
    "many items that each join a long list": (
        lambda: _many({"Fn::If": [{"Fn::Equals": [_EACH, {"Fn::Join": ["", [""] * 50_000]}]}, 1, 2]}),
        "1,000,000",
    ),
    "many items ordered by long text": (
        lambda: _topic({"ForEach": {"Count": 99_000, "OrderBy": {"Ref": "Each | pad 100000"}}}),
        "1,000,000",
    ),
    "many items with many addresses": (
        lambda: _many([{"Ref": "'2001:db8::/32' | host Each | first 0"}] * 9),
        "1,000,000",
    ),
    "a pattern with many runs over long text": (lambda: _matched("a*" * 50 + "b", 100_000), "1,000,000"),
    "concat that doubles": (lambda: _lets(60, ["x"], lambda name: {"Ref": f"{name} | concat {name}"}), "1,000,000"),
    "tojson that doubles": (lambda: _topic({"Count": 1}, "${Each::Key" + " | tojson" * 60 + "}"), "1,000,000"),
    "many items that each miss many fields": (lambda: _many([{"Ref": "Each.Gone | default 0"}] * 50), "1,000,000"),
    "Keep with every key mistyped": (_mistyped_keep, "nearly"),
    "deep JSON": (lambda: _topic({"Count": 1}, {"Ref": "'" + "[" * 100_000 + "' | json | contains Each"}), "nesting"),
    "Let text that doubles": (lambda: _lets(60, "xx", lambda name: f"${{{name}}}" * 2), "1,000,000"),
    "Let lists that double": (lambda: _lets(60, ["x"], lambda name: [{"Ref": name}] * 2), "1,000,000"),
    "Let mappings that double": (lambda: _lets(60, 1, lambda name: {key: {"Ref": name} for key in "ab"}), "1,000,000"),
    "Let numbers that square": (lambda: _lets(60, 9, lambda name: {"Ref": f"{name} * {name}"}), "digits"),
    "Let without end": (lambda: _topic({"ForEach": {"Count": 1, "Let": {"A": "${B}", "B": "${A}"}}}), "cycle"),
    "a long chain of Let": (lambda: _lets(5000, 1, lambda name: {"Ref": name}), "nesting"),
    "a long chain of conditions": (lambda: _condition_chain(5000), "nesting"),
    "items that double": (lambda: _doubling_items(60), "1,000,000"),
    "Fn::Join that doubles": (
        lambda: _topic({"ForEach": _nested(30, lambda text, _: {"Fn::Join": [text, ["a", "b", "c"]]}, "xx")}),
        "1,000,000",
    ),
    "Explode fields that double": (
        lambda: _exploded({f"F{n:02}": f"!Explode F{n + 1:02} " * 2 for n in range(60)}),
        "1,000,000",
    ),
    "Explode fields without end": (lambda: _exploded({"F00": "x !Explode F00"}), "without end"),
    "deep nesting": (lambda: _topic({"Count": 1}, _nested(101, lambda inner, _: [inner], "x")), "nesting"),
    "deep nesting without a loop": (lambda: _topic({}, _nested(800, lambda inner, _: {"a": inner}, "x")), "nesting"),
    "deep parentheses": (lambda: _topic({"Count": 1}, "${" + "(" * 100_000 + "Each" + ")" * 100_000 + "}"), "nesting"),
    "deep placeholders": (lambda: _topic({"Count": 1}, "${" * 100_000 + "Each" + "}" * 100_000), "nesting"),
}

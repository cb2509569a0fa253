"""Large templates that a person could write. The tests check that none is refused, and the benchmark times them."""

import json
from collections.abc import Callable

from .workloads import Json

_EACH = {"Ref": "Each"}
_NO_VALUE = {"Ref": "AWS::NoValue"}
_SAME_TEAM = {"Fn::Equals": [{"Ref": "Each.Team"}, {"Ref": "Team.Name"}]}
_THREE_FIELDS = {
    "Fn::And": [_SAME_TEAM, {"Fn::Not": [{"Fn::Equals": [{"Ref": "Each.Name"}, {"Ref": "Team.Mail"}]}]}, _SAME_TEAM]
}


def hosts(count: int) -> list[str]:
    return [f"service-{number:05}.eu-west-1.internal.example.org" for number in range(1, count + 1)]


def records(count: int, padding: int = 30) -> list[dict[str, Json]]:
    return [
        {
            "Name": f"job{number}",
            "Team": f"team{number % 200}",
            "Rank": -number % 997,
            "Note": f"job{number} " + "n" * padding,
        }
        for number in range(1, count + 1)
    ]


def topics(loop: Json, value: Json = _EACH, **sections: Json) -> dict[str, Json]:
    topic = {"Type": "AWS::SNS::Topic", "ForEach": loop, "Properties": {"Value": value}}
    return {**sections, "Resources": {"Topic": topic}}


def kept(count: int) -> dict[str, Json]:
    return topics({"In": hosts(count), "Keep": {host: f"Old{number}" for number, host in enumerate(hosts(count))}})


def keyed(count: int, padding: int = 30, **options: Json) -> dict[str, Json]:
    return topics({"In": records(count, padding), "Key": {"Ref": "Each.Name"}, **options}, {"Ref": "Each.Note"})


def looked_up(count: int, within: Json, **sections: Json) -> dict[str, Json]:
    return topics({"In": hosts(count), "Where": {"Fn::Contains": [within, _EACH]}}, **sections)


def _joined(where: Json, size: int = 200, mail: Json = "desk@example.org") -> dict[str, Json]:
    teams = [{"Name": f"team{number}", "Mail": mail} for number in range(size)]
    inner = {"In": teams, "As": "Team", "Key": {"Ref": "Team.Name"}, "Where": where}
    return topics({"In": records(size), "Key": {"Ref": "Each.Name"}, "ForEach": inner}, {"Ref": "Team.Mail"})


def _mesh(count: int) -> dict[str, Json]:
    """Each copy looks at all the others, and keeps a few."""
    is_near = {"Fn::And": [{"Ref": "Peer != Each"}, {"Ref": "Peer / 4 == Each / 4"}]}
    peers = {"ForEach": {"Like": "Topic", "As": "Peer", "Where": is_near}, "Yield": {"Ref": "Topic(Peer)"}}
    return topics({"Count": count}, [peers])


def _script() -> dict[str, Json]:
    let = {"Script": {"Fn::Sub": "#!/bin/sh\n${Each.Note}"}, "Again": {"Fn::Base64": {"Ref": "Script"}}}
    return topics({"In": records(450, 1800), "Key": {"Ref": "Each.Name"}, "Let": let}, {"Ref": "Again"})


def _switch() -> dict[str, Json]:
    cases = [{"Fn::If": [{"Fn::Equals": [_EACH, number]}, f"case{number}", _NO_VALUE]} for number in range(200)]
    return topics({"Count": 500}, cases)


def _most_items() -> dict[str, Json]:
    where = {"Fn::And": [{"Ref": "Port % 1000 == 0"}, {"Fn::Not": [{"Fn::Equals": [{"Ref": "Port"}, 22]}]}]}
    ports = {"ForEach": {"Count": 99_999, "Let": {"Port": {"Ref": "N + 1"}}, "As": "N", "Where": where}}
    return topics(["a"], [ports | {"Yield": {"Ref": "Port"}}])


def shared(count: int, **options: Json) -> dict[str, Json]:
    """Records that are defined once and checked, with settings that are merged for each."""
    fields = {
        "Name": {"AllowedPattern": "[a-z]+[0-9]*"},
        "Team": {},
        "Rank": {"MinValue": 0},
        "Note": {"MaxLength": 99},
    }
    jobs = {"In": records(count), "Key": {"Ref": "Each.Name"}, "Fields": fields, **options}
    block = {"Let": {"Base": {"Level": "info", "Team": "none"}}, "Loops": {"Jobs": jobs}}
    return topics({"Like": "Jobs"}, {"Ref": "Base | merge Each"}, Metadata={"CountMacro": block})


def _from_json() -> dict[str, Json]:
    text = json.dumps([str(number) for number in range(650)], separators=(",", ":"))
    where = {"Ref": "Enabled | json | contains (Each + (N - 1) * 1000)"}
    return topics(
        {"Count": 499, "ForEach": {"Count": 100, "As": "N", "Where": where}},
        Parameters={"Enabled": {"Type": "String", "Default": text}},
    )


# For each: the template, and how many resources it makes.
ORDINARY: dict[str, tuple[Callable[[], dict[str, Json]], int]] = {
    "500 host names": (lambda: topics(hosts(500)), 500),
    "500 records of 100 bytes": (lambda: keyed(500), 500),
    "500 records of 1,800 bytes": (lambda: keyed(500, 1700), 500),
    "500 records in order, distinct": (lambda: keyed(500, OrderBy={"Ref": "Each.Rank"}, Distinct=True), 500),
    "10,000 shared records with Fields": (lambda: shared(10_000, Where={"Ref": "Each::Index < 500"}), 500),
    "499 items with Keep": (lambda: kept(499), 499),
    "10,000 host names in chunks": (lambda: topics({"In": hosts(10_000), "Chunk": 20}), 500),
    "500 looked up in 5,000": (lambda: looked_up(500, hosts(5000)), 500),
    "10,000 looked up in 400": (lambda: looked_up(10_000, hosts(400)), 400),
    "400 looked up in split text": (lambda: looked_up(400, {"Fn::Split": [",", ", ".join(hosts(400))]}), 400),
    "49,900 looked up in a JSON parameter": (_from_json, 499),
    "500 that each test a long list": (
        lambda: topics(hosts(500), {"Fn::If": [{"Fn::Contains": [hosts(2000), _EACH]}, 1, 2]}),
        500,
    ),
    "500 that each select from a long list": (
        lambda: topics({"Count": 500, "Let": {"Host": {"Fn::Select": [_EACH, hosts(2000)]}}}, {"Ref": "Host"}),
        500,
    ),
    "500 that cycle through a long list": (lambda: topics({"Count": 500}, {"Each::Cycle": hosts(2000)}), 500),
    "500 that each filter 199 long items": (
        lambda: topics(
            {"Count": 500},
            [{"ForEach": {"In": records(199, 200), "As": "Job", "Where": {"Ref": "Job.Rank == Each"}}, "Yield": 1}],
        ),
        500,
    ),
    "a join of 200 by 200": (lambda: _joined(_SAME_TEAM), 200),
    "a join of 200 by 200 on filtered text": (
        lambda: _joined({"Ref": "(Each.Team | kebab) == (Team.Name | kebab)"}),
        200,
    ),
    "a join of 300 by 300 on three fields": (lambda: _joined(_THREE_FIELDS, 300), 300),
    "a join of 300 by 300 with computed records": (
        lambda: _joined(_SAME_TEAM, 300, {"Fn::Sub": "${Each.Name}-${Each.Note}@example.org"}),
        300,
    ),
    "300 that each look at all others": (lambda: _mesh(300), 300),
    "450 scripts through Let": (_script, 450),
    "500 that each pick one of 200 cases": (_switch, 500),
    "99,999 items with Let and Where": (_most_items, 1),
}

# As `workloads.GROWTH`.
GROWTH: dict[str, tuple[Callable[[int], dict[str, Json]], str]] = {
    "written-out items": (lambda size: topics(hosts(size)), "{size:05}.eu"),
    "written-out records": (lambda size: keyed(size), "job{size}"),
    "shared records with Fields": (shared, "job{size}"),
    "items with Keep": (kept, "{size:05}.eu"),
    "items and list to look in": (lambda size: looked_up(size, hosts(size)), "{size:05}.eu"),
    "records in order": (lambda size: keyed(size, OrderBy={"Ref": "Each.Name"}), "job{size}"),
}

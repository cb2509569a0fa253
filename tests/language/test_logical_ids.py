"""THESE NAMES MAY NEVER CHANGE.

CloudFormation deletes a resource whose logical ID changes. If a row fails, the code is wrong: an upgrade would
delete the resources of everyone who has such a key. Rows may be added, never edited or removed.
"""

import pytest

from count_macro import expand

NAMES = [
    ([1], "R1"),
    ([0], "R0"),
    ([-1], "R1"),
    (["007"], "R007"),
    ([True], "RTrue"),
    ([False], "RFalse"),
    ([""], "R"),
    (["prod"], "RProd"),
    (["PROD"], "RPROD"),
    (["orderEvents"], "ROrderEvents"),
    (["order_events"], "ROrderEvents"),
    (["  order -- events  "], "ROrderEvents"),
    (["us-east-1a"], "RUsEast1a"),
    (["use1-az2"], "RUse1Az2"),
    (["m5.large"], "RM5Large"),
    (["m5.2xlarge"], "RM5x2xlarge"),
    (["subnet-0a1b2c"], "RSubnet0a1b2c"),
    (["1.10"], "R1x10"),
    (["10.0.1.0/24"], "R10x0x1x0x24"),
    (["10.1.11.0/24"], "R10x1x11x0x24"),
    (["10.11.1.0/24"], "R10x11x1x0x24"),
    (["2001:db8::/32"], "R2001Db8x32"),
    (["::/0"], "R0"),
    (["ops@example.com"], "ROpsExampleCom"),
    (["arn:aws:s3:::logs/*"], "RArnAwsS3LogsStar"),
    (["*"], "RStar"),
    (["**"], "RStarStar"),
    (["a*b"], "RAStarB"),
    (["1*2"], "R1Star2"),
    (["*.example.com"], "RStarExampleCom"),
    (["-"], "R3973e022"),
    (["--"], "Rd8156bae"),
    (["."], "Rcdb4ee2a"),
    ([" "], "R36a9e7f1"),
    (["é"], "R4a99557e"),
    (["è"], "R97c916cd"),
    (["1é"], "R1d0e62b98"),
    (["café"], "RCaf850f7dc4"),
    (["Zürich"], "RZRich4251685e"),
    (["日本"], "Rcf2abf0c"),
    (["😀"], "Rf0443a34"),
    (["a", "public"], "RAPublic"),
    ([1, 11], "R1x11"),
    ([11, 1], "R11x1"),
    ([1, "a"], "R1A"),
    (["a", 1], "RA1"),
    ([1, 2, 3], "R1x2x3"),
    (["v1.", "-2"], "RV1x2"),
    ([1, "é"], "R1x4a99557e"),
    (["us-east-1a", "10.0.0.0/8"], "RUsEast1a10x0x0x0x8"),
]


@pytest.mark.parametrize(("keys", "name"), NAMES, ids=ascii)
def test_a_logical_id_may_never_change(keys, name):
    inner = {}
    for depth, key in reversed(list(enumerate(keys))):
        inner = {"ForEach": {"In": [key, key], "Distinct": True, "As": f"Level{depth}", **inner}}
    assert list(expand({"Resources": {"R": {"Type": "AWS::SNS::Topic", **inner}}})["Resources"]) == [name]


# `hash` goes into physical names, and `bucket` picks the stack for a resource. Buckets are of 2, 4, 7 and 1000.
HASHES = [
    ("acme", "822b33ad", [1, 1, 5, 357]),
    ("Acme", "37036cd8", [0, 0, 2, 352]),
    ("initech", "4cdc1a42", [0, 2, 0, 58]),
    ("globex", "5bc1a08d", [1, 1, 5, 205]),
    ("", "e3b0c442", [0, 2, 1, 610]),
    ("7", "7902699b", [1, 3, 0, 243]),
    ("Zürich", "4251685e", [0, 2, 3, 390]),
    ("customer-notification-dispatcher-service", "67add331", [1, 1, 5, 41]),
]


@pytest.mark.parametrize(("text", "digest", "buckets"), HASHES, ids=ascii)
def test_a_hash_and_a_bucket_may_never_change(text, digest, buckets):
    values = [{"Ref": f"Text | {name}"} for name in ("hash", "bucket 2", "bucket 4", "bucket 7", "bucket 1000")]
    template = {"Parameters": {"Text": {"Type": "String"}}, "Resources": {"R": {"Type": "T", "Metadata": values}}}
    assert expand(template, {"Text": text})["Resources"]["R"]["Metadata"] == [digest, *buckets]

"""How the time and memory of `expand` grow with the records in a data file."""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from count_macro.commands.expand import expand_file
from count_macro.inputs.loader import Inputs

from .timing import Figure, check, peak_bytes, tenfold_ratio

_INCLUDE = "{Fn::Transform: {Name: AWS::Include, Parameters: {Location: records.yaml}}}"
_COPIES = f"""Transform: CountMacro
Resources:
  Queue:
    Type: AWS::SQS::Queue
    ForEach: {{In: {_INCLUDE}}}
    Properties: {{QueueName: !Ref Each.Name, DelaySeconds: !Ref Each.Delay}}
"""
_LIST_ITEMS = f"""Transform: CountMacro
Resources:
  Records:
    Type: AWS::Route53::RecordSetGroup
    Properties:
      HostedZoneName: example.com.
      RecordSets:
        - ForEach: {{In: {_INCLUDE}}}
          Name: ${{Each.Name}}.example.com.
          Type: A
          TTL: !Ref Each.Delay
          ResourceRecords: [192.0.2.1]
"""


def figures() -> Iterator[Figure]:
    """Both sizes run in this process, so that the start of Python does not flatter the ratio."""
    for what, template, few in (("resources", _COPIES, 50), ("list items", _LIST_ITEMS, 500)):
        work = f"{10 * few:,} records as {what}"
        with tempfile.TemporaryDirectory() as folder:
            small, large = (_expanding(Path(folder, str(count)), template, count) for count in (few, 10 * few))
            check(large().count("name-") == 10 * small().count("name-") == 10 * few, work)
            yield Figure(f"{work}: time", tenfold_ratio(large, small, 9), f"x {few}", 12)
            yield Figure(f"{work}: memory", peak_bytes(large) / peak_bytes(small), f"x {few}", 12)


def _expanding(folder: Path, template: str, count: int) -> Callable[[], str]:
    folder.mkdir()
    rows = (f"key{number}: {json.dumps({'Name': f'name-{number}', 'Delay': number % 900})}" for number in range(count))
    (folder / "records.yaml").write_text("\n".join(rows), "utf-8")
    (folder / "template.yaml").write_text(template, "utf-8")
    return lambda: expand_file(str(folder / "template.yaml"), Inputs()).text

"""The templates that `doctor` sends. `MACRO` stands for the macro's name. Their change sets are never executed."""

from typing import NamedTuple

_PUBLIC_SSM_NAME = "/aws/service/global-infrastructure/regions/us-east-1"


class Probe(NamedTuple):
    """`ssm` gives the name in Parameter Store of each SSM-typed parameter."""

    name: str
    template: str
    ssm: dict[str, str]


_LOOPS = """
Transform: MACRO
Parameters:
  Size: {Type: Number, Default: 2}
  Ports: {Type: List<Number>, Default: "80,443"}
  Names: {Type: CommaDelimitedList, Default: "red, green"}
  Blank: {Type: CommaDelimitedList, Default: ""}
  Hidden: {Type: String, NoEcho: true, Default: not-a-secret}
Conditions:
  IsHidden: !Equals [!Ref Hidden, ""]
Resources:
  Topic:
    Type: AWS::SNS::Topic
    Count: !Ref Size
    Properties:
      DisplayName: "topic-${Each}"
      Tags:
        - {ForEach: {In: !Ref Ports, As: Port}, Key: "port-${Port}", Value: open}
        - {ForEach: {In: !Ref Blank, As: Item}, Key: "blank-${Item}", Value: none}
        - {ForEach: {In: {b: two, a: one}, As: Word}, Key: !Ref Word::Key, Value: !Ref Word}
  Named:
    Type: AWS::SNS::Topic
    Condition: IsHidden
    ForEach: !Ref Names
    Properties:
      DisplayName: !GetAtt Topic(1).TopicName
  Place:
    Type: AWS::CloudFormation::WaitConditionHandle
    ForEach: {In: !Sub "${AWS::Region},${AWS::AccountId}"}
Outputs:
  Topics:
    Value: !Join [",", !Ref Topic(*)]
"""
_PLACEHOLDERS = """
Transform: MACRO
Resources:
  Topic:
    Type: AWS::SNS::Topic
    Count: 2
    Properties:
      DisplayName: !Sub "${AWS::Region}-${Each::Index * 10 + 1 | pad 3}"
Outputs:
  Second:
    Value: !Sub "${Topic(2).TopicName} ${Topic[1]}"
"""
_SSM = f"""
Transform: MACRO
Parameters:
  Stored:
    Type: AWS::SSM::Parameter::Value<String>
    Default: {_PUBLIC_SSM_NAME}
Resources:
  Handle:
    Type: AWS::CloudFormation::WaitConditionHandle
    ForEach: !Ref Stored
"""
PROBES = (
    Probe("loops over number, list and blank parameters", _LOOPS, {}),
    Probe("brackets and operators in Fn::Sub", _PLACEHOLDERS, {}),
    Probe("a loop over an SSM-typed parameter", _SSM, {"Stored": _PUBLIC_SSM_NAME}),
)

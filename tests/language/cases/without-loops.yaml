name: an expression over parameters is computed in every section that is expanded
template:
  Parameters: {Gb: {Type: Number, Default: 100}, Team: {Type: String, Default: Pay}}
  Globals: {Function: {MemorySize: !Ref Gb*2}}
  Conditions: {IsBig: !Ref Gb > 50, IsPay: !Equals [!Ref Team | lower, pay]}
  Resources:
    R: {Type: T, Properties: {Iops: !Ref Gb * 30, Name: !Sub "${Team | lower}-logs", Both: !Sub "${Gb+1}-${Team}-${AWS::Region | upper}"}}
  Outputs: {Iops: {Value: !Ref Gb * 30}}
expect:
  Globals: {Function: {MemorySize: 200}}
  Conditions: {IsBig: !Equals ["true", "true"], IsPay: !Equals [pay, pay]}
  Resources:
    R: {Type: T, Properties: {Iops: 3000, Name: pay-logs, Both: !Sub "101-${Team}-US-EAST-1"}}
  Outputs: {Iops: {Value: "3000"}}
---
name: and in a loop's body, where plain text needs a filter to be the macro's
template:
  Parameters: {Gb: {Type: Number, Default: 100}, Team: {Type: String, Default: Pay}}
  Resources:
    R: {Type: T, Count: 1, Properties: {A: !Ref Gb + 1, B: !Sub "${Gb + 1}-${Each}", C: "${Team | lower}-${Each}", D: "${Gb-1} ${Team | sort}", "${Team | upper}": key}}
expect:
  Resources: {R1: {Type: T, Properties: {A: 101, B: 101-1, C: pay-1, D: "${Gb-1} ${Team | sort}", PAY: key}}}
---
name: what has no operator, names anything else or is plain text stays
template:
  Parameters: {Gb: {Type: Number, Default: 100}}
  Resources:
    Other: {Type: T}
    R:
      Type: T
      Properties:
        V: [!Ref Gb, !Sub "${ Gb }", !Ref Gb + Other, !Ref 1 + 2, "${Gb * 2}", !Sub "${!Gb * 2}", !Sub ["${Gb-Gb}", {Gb-Gb: own}], !GetAtt Other.Gb-Gb]
expect: {}
---
name: an expression decides an Fn::If, and a condition's name still does not
template:
  Parameters: {Gb: {Type: Number, Default: 100}, Names: {Type: CommaDelimitedList, Default: "a,b"}}
  Resources:
    R:
      Type: T
      Properties:
        A: !If [!Ref Gb > 50, big, small]
        B: !If [!Contains [!Ref Names, c], has, !Ref "AWS::NoValue"]
        C: !If [IsProd, !Ref Gb / 2, 1]
expect:
  Resources: {R: {Type: T, Properties: {A: big, C: !If [IsProd, 50, 1]}}}
---
name: JSON is spliced into a list
template:
  Parameters: {Extra: {Type: String, Default: '[{"Key": "team", "Value": "pay"}]'}}
  Resources: {R: {Type: T, Properties: {Tags: [{Key: app, Value: shop}, !Ref Extra | json]}}}
expect:
  Resources: {R: {Type: T, Properties: {Tags: [{Key: app, Value: shop}, {Key: team, Value: pay}]}}}
---
name: Fn::Contains is decided inside other conditions, and left alone in Rules
template:
  Parameters: {Features: {Type: CommaDelimitedList, Default: "logs,trace"}}
  Rules: {Known: {Assertions: [{Assert: !Contains [[a], a]}]}}
  Conditions:
    Quiet: !And [!Not [!Contains [!Ref Features, logs]], !Condition Other]
  Resources: {R: {Type: T}}
expect:
  Conditions:
    Quiet: !And [!Not [!Equals ["true", "true"]], !Condition Other]
---
name: an identifier of Fn::ForEach is not taken for the parameter that it hides
template:
  Parameters: {N: {Type: Number, Default: 1}}
  Resources:
    Fn::ForEach::Rs: [N, [a], {"R${N}": {Type: T, Properties: {V: !Sub "${N + 1}"}}}]
expect: {}
---
name: a secret is refused outside loops too
template:
  Parameters: {Key: {Type: String, NoEcho: true}, Keys: {Type: CommaDelimitedList, NoEcho: true}}
  Conditions: {Has: !Contains [!Ref Keys, a]}
  Resources: {R: {Type: T, Properties: {A: !Ref Key | hash, B: !Sub "${Key | first 3}"}}}
parameters: {Key: swordfish, Keys: swordfish}
error: ['Conditions.Has: Parameter Keys is NoEcho', 'Properties.A: Parameter Key is NoEcho', 'Properties.B: Parameter Key is NoEcho']
never: [swordfish]
---
name: faults in such an expression have their place
template:
  Parameters: {Team: {Type: String, Default: pay}}
  Resources: {R: {Type: T, Properties: {A: !Ref Team * 2, B: !Ref Team | lowr}}}
error:
  - 'Properties.A: whole number, not "pay"'
  - 'Properties.B: no filter lowr'
  - 'Properties.B: Did you mean lower'
---
name: under the Count sample's name nothing is computed
macro: Count
template:
  Parameters: {Gb: {Type: Number, Default: 100}}
  Resources: {R: {Type: T, Properties: {V: !Ref Gb * 30}}}
expect: {}
---
name: a condition guards an optional parameter
template:
  Parameters: {Extra: {Type: String, Default: ""}}
  Conditions: {Has: !Not [!Equals [!Ref Extra, ""]]}
  Resources:
    A: {Type: T, Properties: {Tags: !If [Has, !Ref Extra | json, !Ref "AWS::NoValue"]}}
    B: {Type: T, Condition: Has, Properties: {Size: !Ref Extra * 2, Ip: !Sub "${Extra | host 1}/32"}}
expect:
  Resources:
    A: {Type: T, Properties: {Tags: !If [Has, !Ref "AWS::NoValue", !Ref "AWS::NoValue"]}}
    B: {Type: T, Condition: Has, Properties: {Ip: /32}}
---
name: but not where the condition holds
template:
  Parameters: {Extra: {Type: String, Default: oops}}
  Conditions: {Has: !Not [!Equals [!Ref Extra, ""]]}
  Resources: {A: {Type: T, Properties: {Tags: !If [Has, !Ref Extra | json, !Ref "AWS::NoValue"]}}}
error: ['Resources.A.Properties.Tags.Fn::If.1: not JSON']
---
name: under Fn::ForEach, a test that does not use its identifier is decided
template:
  Parameters: {N: {Type: Number, Default: 3}, L: {Type: CommaDelimitedList, Default: a}}
  Conditions:
    Fn::ForEach::Cs: [X, [a], {"Fixed${X}": !Contains [!Ref L, a], "Open${X}": !Contains [!Ref L, "${X}"]}]
  Resources:
    Fn::ForEach::Rs: [X, [a], {"R${X}": {Type: T, Properties: {V: !If [!Ref N > 2, big, small]}}}]
expect:
  Conditions:
    Fn::ForEach::Cs: [X, [a], {"Fixed${X}": !Equals ["true", "true"], "Open${X}": !Contains [!Ref L, "${X}"]}]
  Resources:
    Fn::ForEach::Rs: [X, [a], {"R${X}": {Type: T, Properties: {V: big}}}]
---
name: an expression that is malformed, or on a name that the Sub's map hides
template:
  Parameters: {N: {Type: Number, Default: 3}}
  Resources:
    A: {Type: T, Properties: {V: !Ref N * 1.5, W: !Sub ["${N + 1} ${N}", {N: 10}]}}
    B: {Type: T, Count: 1, Properties: {V: '${N | replace "3" "4"}'}}
error:
  - 'Resources.A.Properties.V: does not parse'
  - 'Resources.A.Properties.W: both a parameter'
  - 'Resources.B.Properties.V: does not parse'

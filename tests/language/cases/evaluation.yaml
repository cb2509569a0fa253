name: pseudo parameters
region: cn-north-1
template: {Resources: {R: {Type: T, Properties: {L: {ForEach: !Sub "${AWS::Region},${AWS::AccountId},${AWS::Partition},${AWS::URLSuffix}", Yield: !Ref Each}}}}}
expect: {Resources: {R: {Type: T, Properties: {L: [cn-north-1, "123456789012", aws-cn, amazonaws.com.cn]}}}}
---
name: the partition of GovCloud
region: us-gov-west-1
template: {Resources: {R: {Type: T, ForEach: !Join [",", [!Ref "AWS::Partition", !Ref "AWS::URLSuffix"]]}}}
expect: {Resources: {RAwsUsGov: {Type: T}, RAmazonawsCom: {Type: T}}}
---
name: functions in options
template:
  Parameters: {L: {Type: CommaDelimitedList, Default: "a,,b,"}}
  Mappings: {M: {Top: {F: [x, y]}}}
  Resources:
    R:
      Type: T
      Properties:
        Found: {ForEach: !FindInMap [M, Top, F], Yield: !Ref Each}
        Default: {ForEach: !FindInMap [M, Other, F, {DefaultValue: d}], Yield: !Ref Each}
        Select: {ForEach: !Select ["2", !Ref L], Yield: !Ref Each}
        Sub: {ForEach: !Sub ["${A},z", {A: !Select [0, !Ref L]}], Yield: !Ref Each}
        Length: {ForEach: {Count: {"Fn::Length": !Ref L}}, Yield: !Ref Each}
        Cidr: {ForEach: !Cidr [10.0.0.0/16, 2, 8], Yield: !Ref Each}
        Six: {ForEach: !Cidr ["2001:db8::/56", "2", "64"], Yield: !Ref Each}
expect:
  Resources:
    R: {Type: T, Properties: {Found: [x, y], Default: [d], Select: [b], Sub: [a, z], Length: [1, 2, 3], Cidr: [10.0.0.0/24, 10.0.1.0/24], Six: ["2001:db8::/64", "2001:db8:0:1::/64"]}}
---
name: a key that Mappings lacks
template: {Mappings: {M: {prod: {N: 1}}}, Resources: {R: {Type: T, Count: !FindInMap [M, prdo, N]}}}
error:
  - 'Resources.R.Count: finds no key'
  - 'prod'
---
name: Select out of range and a Cidr that does not fit
template: {Resources: {R: {Type: T, Count: !Select [2, [1, 2]]}, S: {Type: T, ForEach: !Cidr [10.0.0.0/24, 3, 7]}, U: {Type: T, Count: !Select [-1, [1, 2]]}}}
error:
  - 'Resources.R.Count: no index 2'
  - 'Resources.S.ForEach: cannot cut'
  - 'Resources.U.Count: no index -1'
---
name: every form of condition
template:
  Conditions: {Y: !Equals [true, "true"], N: !Not [!Condition Y]}
  Resources:
    A: {Type: T, ForEach: {Count: 1, Where: Y}}
    B: {Type: T, ForEach: {Count: 1, Where: !Condition N}}
    C: {Type: T, ForEach: {Count: 1, Where: "true"}}
    D: {Type: T, ForEach: {Count: 1, Where: "false"}}
    E: {Type: T, ForEach: {Count: 3, Where: !And [!Condition Y, !Not [!Equals [!Ref Each, "2"]]]}}
    F: {Type: T, ForEach: {Count: 3, Where: !Or [!Condition N, {"Fn::Contains": [["2", 3], !Ref Each]}]}}
expect: {Resources: {A1: {Type: T}, C1: {Type: T}, E1: {Type: T}, E3: {Type: T}, F2: {Type: T}, F3: {Type: T}}}
---
name: other values are no condition
template: {Conditions: {IsProd: !Equals [a, a]}, Resources: {A: {Type: T, ForEach: {Count: 1, Where: IsPord}}, B: {Type: T, ForEach: {Count: 1, Where: 1}}}}
error:
  - 'Resources.A.ForEach.Where (item "1"): no condition named'
  - 'Resources.B.ForEach.Where (item "1"): A condition is needed'
  - 'IsProd'
---
name: a forgotten Ref in an inline Equals
template: {Resources: {A: {Type: T, Count: 1, Properties: {V: !If [!Equals [1, Each], a, b]}}}}
error:
  - 'Resources.A.Properties.V.Fn::If.0: the word Each'
  - '!Ref'
---
name: a cycle among conditions
template: {Conditions: {Ping: !Not [!Condition Pong], Pong: !Not [!Condition Ping]}, Resources: {A: {Type: T, Count: !If [Ping, 1, 2]}}}
error: ['Resources.A.Count.Fn::If.0: cycle: Ping -> Pong -> Ping']
---
name: a cycle in Let
template: {Resources: {A: {Type: T, ForEach: {Count: 1, Let: {Ping: !Ref Pong, Pong: "${Ping}"}}, Properties: {V: !Ref Ping}}}}
error: ['Resources.A.ForEach.Let.Pong (item "1"): cycle: Ping -> Pong -> Ping']
---
name: a cycle through Like
template: {Resources: {Ping: {Type: T, ForEach: {Like: Pong}}, Pong: {Type: T, ForEach: {Like: Ping}}}}
error: ['Resources.Pong.ForEach.Like: cycle: Ping -> Pong -> Ping']
---
name: a loop over its own copies
template: {Resources: {Ping: {Type: T, ForEach: !Ref Ping(*)}}}
error: ['Resources.Ping.ForEach: cycle: Ping -> Ping']
---
name: a resource's ID or attribute is not known now
template: {Resources: {Store: {Type: T}, A: {Type: T, Count: !Ref Store}, B: {Type: T, ForEach: !GetAtt Store.Names}}}
error:
  - 'Resources.A.Count: is not known'
  - 'Resources.B.ForEach: is not known'
---
name: an import and the stack's name are not known now
template: {Resources: {A: {Type: T, ForEach: !Split [",", !ImportValue x]}, B: {Type: T, ForEach: !Ref "AWS::StackName"}}}
error:
  - 'Resources.A.ForEach: is not known'
  - 'Resources.B.ForEach: does not tell'
---
name: the error for zones shows what to write
template: {Resources: {A: {Type: T, Count: {"Fn::Length": !GetAZs ""}}}}
error:
  - 'Resources.A.Count: is not known'
  - '!Select [!Ref Each::Index, !GetAZs'
---
name: dynamic references are not known now
parameters: {P: "{{IntrinsicFunction:parent/Ref}}"}
template: {Parameters: {P: {Type: CommaDelimitedList}}, Resources: {A: {Type: T, ForEach: "a,{{resolve:ssm:/names}}"}, B: {Type: T, ForEach: !Ref P}}}
error:
  - 'Resources.A.ForEach: filled in only'
  - 'Resources.B.ForEach: filled in only'
---
name: a secret is not known through a condition, arithmetic or a selector
parameters: {S: "73519"}
template:
  Parameters: {S: {Type: Number, NoEcho: "true"}}
  Conditions: {C: !Equals [!Ref S, 1]}
  Resources: {A: {Type: T, Count: !If [C, 1, 2]}, W: {Type: T, Count: 1, Properties: {V: !Ref Each + S}}, B: {Type: T, Properties: {V: !Ref W(S)}}}
error:
  - 'Resources.A.Count: Parameter S is NoEcho'
  - 'Resources.W.Properties.V (copy W1): Parameter S is NoEcho'
  - 'Resources.B.Properties.V: Parameter S is NoEcho'
never: ["73519", "73520"]
---
name: an If in an option evaluates only its chosen branch
template: {Conditions: {C: !Equals [a, a]}, Resources: {A: {Type: T, Count: !If [C, 1, !ImportValue x]}}}
expect: {Resources: {A1: {Type: T}}}
---
name: an If decided now, wherever it stands
template:
  Conditions: {C: !Equals [a, a]}
  Resources:
    Q: {Type: T}
    R:
      Type: T
      ForEach: {In: {k: {Use: "false"}}}
      DependsOn: !If [true, Q, !Ref "AWS::NoValue"]
      DeletionPolicy: !If [!Ref Each.Use, Retain, !Ref "AWS::NoValue"]
      Properties: {V: [!If ["true", a, !Ref Each.Missing], !If [false, "${Each +}", b], !If [!Condition C, c, x], !If [!Not [true], x, !Ref "AWS::NoValue"], !If [C, "${Each::Key}", x]]}
expect: {Resources: {Q: {Type: T}, RK: {Type: T, DependsOn: Q, Properties: {V: [a, b, c, !If [C, k, x]]}}}}
---
name: outside a loop an If is left alone
template: {Resources: {W: {Type: T, Count: 0}, R: {Type: T, Properties: {V: !If [!Equals [a, a], a, b], W: !If [true, a, b]}}}}
expect: {Resources: {R: {Type: T, Properties: {V: !If [!Equals [a, a], a, b], W: !If [true, a, b]}}}}
---
name: an inline condition that is not known now
template: {Resources: {Q: {Type: T}, R: {Type: T, Count: 1, Properties: {V: !If [!Equals [!Ref Q, a], a, b]}}}}
error: ['Resources.R.Properties.V.Fn::If.0 (copy R1): is not known']
---
name: Cycle takes what ForEach takes, without blanks
template:
  Mappings: {M: {Top: {b: 2, a: 1}}}
  Resources:
    Q: {Type: T}
    W: {Type: T, Count: 2}
    R: {Type: T, Properties: {L: {ForEach: {Count: 3, Start: 5, As: Az}, Yield: [{"Az::Cycle": "a, ,b,"}, {"Az::Cycle": [!Ref Q, x]}, {"Az::Cycle": !FindInMap [M, Top]}, {"Az::Cycle": !Ref W(*)}]}}}
expect: {Resources: {Q: {Type: T}, W1: {Type: T}, W2: {Type: T}, R: {Type: T, Properties: {L: [[a, !Ref Q, 1, !Ref W1], [b, x, 2, !Ref W2], [a, !Ref Q, 1, !Ref W1]]}}}}
---
name: Cycle alone makes a deeper ForEach a loop
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: [a, b], V: {"Each::Cycle": [x]}}]}}}}
expect: {Resources: {R: {Type: T, Properties: {L: [{V: x}, {V: x}]}}}}
---
name: Cycle over no items, and of no variable
template: {Resources: {R: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": ""}, W: {"Az::Cycle": [a]}}}}}
error:
  - 'Resources.R.Properties.W: needs a loop''s variable'
  - 'Resources.R.Properties.V (copy R1): no items to'
---
name: Select and Length are decided over the macro's lists only
template:
  Parameters: {I: {Type: Number, Default: 1}, L: {Type: CommaDelimitedList, Default: "a,b"}}
  Resources:
    W: {Type: T, Count: 2}
    R:
      Type: T
      ForEach: {In: {k: [a, b]}}
      Properties:
        Now: [!Select [1, !Ref Each], !Select [!Ref I, !Ref W(*)], !Select ["0", {ForEach: {Count: 2, As: N}, Yield: "n${N}"}], {"Fn::Length": !Ref Each}, {"Fn::Length": !Ref W(*)}]
        Later: [!Select [!Ref Each::Index, !Ref L], !Select [!Ref Each::Index, [a, b]], {"Fn::Length": !Ref L}, !Select [!ImportValue i, !Ref W(*)]]
expect:
  Resources:
    W1: {Type: T}
    W2: {Type: T}
    RK: {Type: T, Properties: {Now: [b, !Ref W2, n1, 2, 2], Later: [!Select [0, !Ref L], !Select [0, [a, b]], {"Fn::Length": !Ref L}, !Select [!ImportValue i, [!Ref W1, !Ref W2]]]}}
---
name: Select out of range is a missing copy
template: {Resources: {W: {Type: T, Count: 2}}, Outputs: {O: {Value: !Select [2, !Ref W(*)]}}}
error: ['Outputs.O.Value: no index 2']
---
name: and is forgiven like one
template: {Conditions: {N: !Equals [a, b]}, Resources: {W: {Type: T, Count: 1}}, Outputs: {O: {Value: !If [N, !Select [2, !Ref W(*)], x]}, P: {Value: {"Fn::Length": !Ref W(*)}}}}
expect: {Resources: {W1: {Type: T}}, Outputs: {O: {Value: !If [N, !Ref "AWS::NoValue", x]}, P: {Value: "1"}}}
---
name: a fault in a body is reported once
template: {Resources: {R: {Type: T, Count: 5, Properties: {V: !Ref Each.Size}}}}
error: ['Resources.R.Properties.V (copy R1): no field Size']
once: [Resources.R.Properties.V]

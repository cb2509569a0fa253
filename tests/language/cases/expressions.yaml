name: overrides per stage
template:
  Parameters:
    Stage: {Type: String, Default: prod}
  Metadata:
    CountMacro:
      Let:
        Base: {LOG: info, DEBUG: "1"}
        Stages: {prod: {LOG: warn, DEBUG: !Ref "AWS::NoValue"}, test: {}}
  Resources:
    Fn:
      Type: AWS::Lambda::Function
      ForEach: {In: {a: {Env: {ROLE: reader}, Limit: 0}, b: {Env: {}}}}
      Properties:
        ReservedConcurrentExecutions: !Ref Each.Limit | default AWS::NoValue
        Environment: {Variables: !Ref Base | merge (Stages | get Stage) | merge Each.Env}
expect:
  Metadata: null
  Resources:
    FnA: {Type: "AWS::Lambda::Function", Properties: {ReservedConcurrentExecutions: 0, Environment: {Variables: {LOG: warn, ROLE: reader}}}}
    FnB: {Type: "AWS::Lambda::Function", Properties: {Environment: {Variables: {LOG: warn}}}}
---
name: and, or and if do not compute the side that is not needed
template:
  Resources:
    Queue:
      Type: AWS::SQS::Queue
      ForEach: {In: {a: {Size: 5}, b: {}, c: {Size: 1}}, Where: !Ref Each | has 'Size' and Each.Size > 2 or Each::Key == 'b'}
      Properties: {DelaySeconds: !Ref Each.Size * 2 if Each | has 'Size' else 0}
expect:
  Resources:
    QueueA: {Type: "AWS::SQS::Queue", Properties: {DelaySeconds: 10}}
    QueueB: {Type: "AWS::SQS::Queue", Properties: {DelaySeconds: 0}}
---
name: two list parameters, end to end
template:
  Parameters:
    A: {Type: CommaDelimitedList, Default: "x,y"}
    B: {Type: CommaDelimitedList, Default: ""}
  Resources:
    Topic: {Type: "AWS::SNS::Topic", ForEach: !Ref A | concat B}
expect:
  Resources:
    TopicX: {Type: "AWS::SNS::Topic"}
    TopicY: {Type: "AWS::SNS::Topic"}
---
name: a record reaches a nested stack as JSON
template:
  Resources:
    Shard:
      Type: AWS::CloudFormation::Stack
      ForEach: {In: {eu: {Tenants: [b, a], Size: 2}}}
      Properties: {Parameters: {Spec: !Ref Each | tojson}}
expect:
  Resources:
    ShardEu: {Type: "AWS::CloudFormation::Stack", Properties: {Parameters: {Spec: '{"Size":2,"Tenants":["b","a"]}'}}}
---
name: default does not hide an unknown variable
template:
  Resources:
    Queue: {Type: "AWS::SQS::Queue", Count: 1, Properties: {DelaySeconds: !Ref Eahc.Delay | default 0}}
error: [Resources.Queue, Eahc]
---
name: default stands in for null, for what is missing at any depth, and for nothing else
template:
  Resources:
    A:
      Type: T
      ForEach: {In: {a: {Nil: null, Blank: "", Zero: 0, Never: false, Disk: {}, Ports: [1]}}}
      Properties:
        Taken: ["${Each.Nil | default 'x'}", !Ref Each.Disk.Size.Max | default 8, !Ref Each.Ports.3 | default true, !Ref Each.Gone | upper | default 'y']
        Kept: [!Ref Each.Blank | default 1, !Ref Each.Zero | default Each.Gone, !Ref Each.Never | default 1]
        Got: [!Ref Each.Ports | get -1, !Ref Each | get 'Zero', !Ref Each.Ports | get 1 | default 2, !Ref Each.Nil | get 'a' | default 3]
expect:
  Resources:
    AA: {Type: T, Properties: {Taken: [x, 8, true, y], Kept: ["", 0, false], Got: [1, 0, 2, 3]}}
---
name: default hides no fault in an argument, and get without it is an error
template:
  Resources:
    A:
      Type: T
      ForEach: {In: {a: {M: {k: 1}}}}
      Properties: {V: !Ref Each.M | merge Each.Typo | default 1, W: !Ref Each.M | get 'j', X: !Ref Each::Key | get 0}
error:
  - 'Resources.A.Properties.V: no field Typo'
  - 'Resources.A.Properties.W: no field "j"'
  - 'Resources.A.Properties.X: needs a mapping or a list'
---
name: merge goes into mappings, and takes a list or an intrinsic whole
template:
  Metadata:
    CountMacro:
      Let:
        A: {M: {X: 1, Y: 2}, L: [1], F: !GetAtt R.Arn, G: {X: 1}, Gone: 1}
        B: {M: {Y: 3, X: !Ref "AWS::NoValue"}, L: [2], F: {X: 1}, G: !Ref R, Gone: !Ref "AWS::NoValue", New: {Z: !Ref "AWS::NoValue"}}
  Resources:
    R: {Type: T}
    S: {Type: T, Properties: {V: !Ref A | merge B}}
expect:
  Metadata: null
  Resources:
    R: {Type: T}
    S: {Type: T, Properties: {V: {M: {Y: 3}, L: [2], F: {X: 1}, G: !Ref R, New: {}}}}
---
name: split and join keep blanks, and leave to CloudFormation what only it knows
template:
  Parameters: {T: {Type: String, Default: "a,,b,"}, Sizes: {Type: "List<Number>", Default: "1, 2,3"}}
  Resources:
    R: {Type: T, Properties: {V: !Ref "T | split ','", W: !Ref "T | split ',' | join '-'", X: !Ref Sizes | sum}}
    S: {Type: T, ForEach: {In: {a: {L: [!GetAtt R.Arn, 5]}}}, Properties: {V: !Ref Each.L | join ' ', W: !Ref Each.L.0 | split ':'}}
expect:
  Resources:
    R: {Type: T, Properties: {V: [a, "", b, ""], W: a--b-, X: 6}}
    SA: {Type: T, Properties: {V: !Join [" ", [!GetAtt R.Arn, "5"]], W: !Split [":", !GetAtt R.Arn]}}
---
name: json reads back what tojson writes
template:
  Parameters: {J: {Type: String, Default: '{"b": [3.10, null, true], "a": "é\""}'}}
  Resources:
    R: {Type: T, Properties: {V: !Ref J | json | tojson, W: !Ref J | json | tojson | json | get 'a'}}
expect:
  Resources:
    R: {Type: T, Properties: {V: '{"a":"é\"","b":[3.10,null,true]}', W: 'é"'}}
---
name: what the new filters refuse
template:
  Resources:
    R: {Type: T}
    S:
      Type: T
      ForEach: {In: {a: {Id: !Ref R, L: [1, x], Flag: "No"}}}
      Properties: {A: !Ref Each | tojson, B: !Ref Each.L | sum, C: !Ref Each.L | concat 'x', F: !Ref Each::Index * 0.9, G: !Ref 1 if Each.Flag}
error:
  - 'Resources.S.Properties.A: is not known'
  - 'Resources.S.Properties.B: whole number'
  - 'Resources.S.Properties.C: needs a list'
  - 'Resources.S.Properties.F: * 90 / 100'
  - 'Resources.S.Properties.G: A if C else B'
---
name: text that reads like false is not taken for true
template:
  Resources:
    S: {Type: T, ForEach: {In: {a: {Flag: "No"}}, Where: !Ref not Each.Flag}}
error: ['Resources.S.ForEach.Where: would count as true']
---
name: and, or and not bind as in Python, give their operands, and know a parameter's false
template:
  Parameters: {Flag: {Type: String, Default: "false"}, Name: {Type: String, Default: ""}, N: {Type: Number, Default: 2}}
  Conditions: {IsOn: !Equals [!Ref N, 2]}
  Metadata: {CountMacro: {Let: {Wanted: {Condition: IsOn}}}}
  Resources:
    R:
      Type: T
      Properties:
        V: [!Ref not Flag, !Ref Name or 'none', !Ref Flag and N / 0, !Ref not N == 2 or N > 1 and true]
        W: !Sub "${'a' if Flag else 'b' if N == 1 else 'c'}-${1 if Wanted else 0}"
        X: !Ref N if Flag else AWS::NoValue
expect:
  Metadata: null
  Resources:
    R: {Type: T, Properties: {V: [true, none, "false", true], W: c-1}}
---
name: a template's own names win over the words of expressions
template:
  Resources:
    R: {Type: T, ForEach: {In: [a], As: or, Let: {"true": x, not: 1}}, Properties: {V: "${or} ${true} ${not + 1} ${or | replace 'a' or}"}}
expect:
  Resources:
    RA: {Type: T, Properties: {V: a x 2 a}}
---
name: Defaults takes any mapping that is known early, and stays shallow
template:
  Mappings: {Tiers: {gold: {Size: 9}, basic: {Size: 1}}}
  Metadata: {CountMacro: {Let: {Base: {Size: 2, Env: {A: 1}}}}}
  Resources:
    A: {Type: T, ForEach: {In: {a: {Env: {B: 2}}}, Defaults: !Ref Base}, Properties: {V: !Ref Each}}
    B:
      Type: T
      ForEach: {In: {a: {Tier: gold}, b: {Tier: gone}}, Defaults: !FindInMap [Tiers, !Ref Each.Tier], Where: !Ref Each.Tier != 'gone'}
      Properties: {V: !Ref Each.Size}
expect:
  Metadata: null
  Resources:
    AA: {Type: T, Properties: {V: {Env: {B: 2}, Size: 2}}}
    BA: {Type: T, Properties: {V: 9}}
---
name: a row with nothing after its key is an empty record
template:
  Resources:
    A: {Type: T, ForEach: {In: {mail: null}, Defaults: {Size: 1}}, Properties: {V: !Ref Each, W: !Ref Each | has 'Size'}}
expect:
  Resources:
    AMail: {Type: T, Properties: {V: {Size: 1}, W: true}}
---
name: zero is false however it is spelled
parameters: {Share: "0.0", Half: "0.5"}
template:
  Parameters: {Share: {Type: Number}, Half: {Type: Number}}
  Resources: {A: {Type: T, Properties: {V: !Ref 1 if Share else 2, W: !Ref 1 if Half else 2}}}
expect:
  Resources: {A: {Type: T, Properties: {V: 2, W: 1}}}
---
name: a condition is an operand, and so are an empty list and an empty mapping
template:
  Parameters: {Stage: {Type: String, Default: dev}}
  Conditions: {IsProd: !Equals [!Ref Stage, prod]}
  Resources:
    A: {Type: T, Properties: {V: !Ref 3 if IsProd else 1, W: !Sub "${not IsProd and Stage}", X: "${a if IsProd else b}"}}
    B:
      Type: T
      ForEach: {In: {a: {}}, Where: !Ref IsProd or Each::Key == 'a'}
      Properties:
        L: [{ForEach: {In: !Ref "Each.Rules | default []", As: Rule}, Yield: 1}]
        M: !Ref "Each.Env | default {}"
expect:
  Resources:
    A: {Type: T, Properties: {V: 1, W: dev, X: "${a if IsProd else b}"}}
    BA: {Type: T, Properties: {L: [], M: {}}}
refuses: [{Stage: prod}]

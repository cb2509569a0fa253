name: named loops in a snippet of resources
parameters: {N: "2"}
template: {Web: {Type: "AWS::EC2::Instance", Count: !Ref N, Properties: {V: !Ref Elsewhere}}, Ip: {Type: "AWS::EC2::EIP", Count: 1, DependsOn: Web}}
expect:
  Web: null
  Ip: null
  Web1: {Type: "AWS::EC2::Instance", Properties: {V: !Ref Elsewhere}}
  Web2: {Type: "AWS::EC2::Instance", Properties: {V: !Ref Elsewhere}}
  Ip1: {Type: "AWS::EC2::EIP", DependsOn: [Web1, Web2]}
---
name: in a snippet of properties Count is a property
parameters: {Names: "a,b"}
params: {Names: "a,b"}
template: {Count: 2, Tags: {ForEach: !Ref Names, Key: !Ref Each, Value: !Sub "${Elsewhere}-${Each}"}}
expect: {Tags: [{Key: a, Value: !Sub "${Elsewhere}-a"}, {Key: b, Value: !Sub "${Elsewhere}-b"}]}
---
name: a property named Resources does not make a template
parameters: {Names: [a]}
params: {Names: [a]}
template: {Resources: [{ForEach: !Ref Names, Yield: "arn-${Each}"}]}
expect: {Resources: [arn-a]}
---
name: a snippet's errors quote no count
parameters: {N: hunter2}
template: {L: [{ForEach: {Count: !Ref N}, V: x}]}
error:
  - 'L.0.ForEach.Count: whole number, not (hidden)'
  - 'L.0.ForEach.Count: from parameter N'
never: [hunter2]
---
name: nor an item
parameters: {Names: "hunter2,swordfish"}
params: {Names: "hunter2,swordfish"}
template: {L: [{ForEach: !Ref Names, V: !Ref Each + 1, W: !Ref Each.Field}]}
error:
  - 'L.0.V: whole number, not (hidden)'
  - 'L.0.V: from parameter Names'
  - 'L.0.W: no field Field'
  - 'L.0.W: from parameter Names'
never: [hunter2, swordfish]
---
name: nor a key or a name made from one
parameters: {Names: "hunter-2,hunter.2", More: swordfish}
params: {Names: "hunter-2,hunter.2", More: swordfish}
template: {Q: {Type: "AWS::SQS::Queue", ForEach: !Ref Names}, S: {Type: "AWS::SQS::Queue", ForEach: !Ref More}, R: {Type: "AWS::SQS::Queue", DependsOn: S(x)}}
error:
  - 'Q: would be named (hidden)'
  - 'Q: copy of Q with'
  - 'R.DependsOn: no copy (hidden)'
never: [hunter, Hunter, swordfish]
---
name: references and deeper loops inside Fn::ForEach and unknown functions
template:
  Resources:
    W: {Type: T, Count: 1}
    "Fn::ForEach::Topics": [Name, [A], {"T${Name}": {Type: T, DependsOn: W, Properties: {V: [!Ref W(1), !Sub "${Name}-${W(1)}", "&{Name}", {ForEach: [a], Yield: !Ref Each}]}}}]
    R: {Type: T, Properties: {V: {"Fn::ToJsonString": {A: !Ref W(*)}}, W: {"Fn::Future": [!GetAtt W(1).Arn]}}}
expect:
  Resources:
    W1: {Type: T}
    "Fn::ForEach::Topics": [Name, [A], {"T${Name}": {Type: T, DependsOn: [W1], Properties: {V: [!Ref W1, !Sub "${Name}-${W1}", "&{Name}", a]}}}]
    R: {Type: T, Properties: {V: {"Fn::ToJsonString": {A: [!Ref W1]}}, W: {"Fn::Future": [!GetAtt W1.Arn]}}}
---
name: a Fn::ForEach whose own variable is Each
template: {Resources: {"Fn::ForEach::Topics": [Each, [A], {"T${Each}": {Type: T, Properties: {V: [!Ref Each, !Sub "${Each}"]}}}]}}
expect: {}
---
name: a snippet writes no text of a parameter that it was not handed
parameters: {Tokens: [hunter2, swordfish], Token: hunter2, Pin: "4711"}
params: {Token: other}
template:
  A: [{ForEach: !Ref Tokens, Key: !Ref Each}]
  B: !Sub ${Token | lower}
  C: !Ref Pin + 0
  D: [{ForEach: [a], Yield: !If [!Ref Token, 1, 2]}]
error:
  - 'A.0.ForEach: whether Tokens is secret'
  - 'B: whether Token is secret'
  - 'C: whether Pin is secret'
  - 'D.0.Yield.Fn::If.0: whether Token is secret'
never: [hunter2, swordfish, "4711"]
---
name: a snippet counts and decides by any parameter, and leaves its Ref in a Let
parameters: {Size: "2", Names: [a, b], Env: prod}
template:
  A: [{ForEach: {Count: !Ref Size, Where: !Equals [!Ref Env, prod]}, Yield: !Ref Each}]
  B: [{ForEach: {Count: {"Fn::Length": !Ref Names}}, Yield: !If [!Contains [!Ref Names, a], y, n]}]
  C: [{ForEach: {Count: 1, Let: {Stage: !Ref Env}, Where: !Ref Stage == 'prod'}, Yield: !Ref Stage}]
  D: !Ref Names | length
expect: {A: [1, 2], B: [y, y], C: [!Ref Env], D: 2}
---
name: a parameter can be handed over as a Ref
parameters: {Names: [a, b]}
params: {Names: !Ref Names}
template: {L: [{ForEach: !Ref Names, Yield: !Ref Each}]}
expect: {L: [a, b]}
---
name: a snippet cannot tell a count from a list of one number
parameters: {Size: "3"}
params: {Size: "3"}
template: {L: [{ForEach: !Ref Size, Yield: !Ref Each}]}
error:
  - 'L.0.ForEach: not told'
  - 'from parameter Size'
  - '{Count: ...}'
  - '[...]'
---
name: a snippet's Fields cannot quote what is not handed over
parameters: {Word: hunter2}
template: {L: [{ForEach: {In: {a: {N: x}}, Fields: {N: {AllowedPattern: !Ref Word}}}, V: !Ref Each.N}]}
error: ['L.0.ForEach.Fields.N.AllowedPattern: handed over']
never: [hunter2]

name: copies stand in the original's place in each section
template:
  Conditions: {Z: !Equals [a, a], C: {Count: 2, "Fn::Equals": ["${Each}", "1"]}, A: !Equals [a, b]}
  Resources: {Z: {Type: T}, R: {Type: T, ForEach: [b, a]}, A: {Type: T}}
  Outputs: {Z: {Value: z}, O: {Count: 2, Value: v, Export: {Name: "e${Each}"}}, A: {Value: a}}
expect:
  Conditions: {Z: !Equals [a, a], C1: !Equals ["1", "1"], C2: !Equals ["2", "1"], A: !Equals [a, b]}
  Resources: {Z: {Type: T}, RB: {Type: T}, RA: {Type: T}, A: {Type: T}}
  Outputs: {Z: {Value: z}, O1: {Value: v, Export: {Name: e1}}, O2: {Value: v, Export: {Name: e2}}, A: {Value: a}}
---
name: a loop as a list item, a value and a function's argument
template:
  Resources:
    R:
      Type: T
      Properties:
        Item: [x, {ForEach: [a, b], N: !Ref Each, M: 1}, y]
        Value: {ForEach: [a], N: !Ref Each}
        Empty: {ForEach: [], N: !Ref Each}
        Argument: !Join ["-", {ForEach: [a, b], Yield: !Ref Each}]
        Lists: [{ForEach: [a, b], Yield: [!Ref Each, z]}]
        Intrinsics: {ForEach: [a], Yield: {"Fn::ImportValue": "x-${Each}"}}
        Constant: [{ForEach: {Count: 2}, Same: true}]
        Text: [{ForEach: [a, b], Yield: same}]
expect:
  Resources:
    R:
      Type: T
      Properties:
        Item: [x, {N: a, M: 1}, {N: b, M: 1}, y]
        Value: [{N: a}]
        Empty: []
        Argument: !Join ["-", [a, b]]
        Lists: [[a, z], [b, z]]
        Intrinsics: [!ImportValue x-a]
        Constant: [{Same: true}, {Same: true}]
        Text: [same, same]
---
name: mapping entries stand in the original's place
template: {Resources: {R: {Type: T, Properties: {Z: 1, "K_${Each}": {ForEach: [b, a], Yield: "${Each}"}, "M${V}": {ForEach: {In: [c], As: V}, F: 1}, "N${Each}": {ForEach: [], Yield: x}, A: 2}}}}
expect: {Resources: {R: {Type: T, Properties: {Z: 1, K_b: b, K_a: a, Mc: {F: 1}, A: 2}}}}
---
name: a key with only an outer variable holds a list
template: {Resources: {R: {Type: T, Count: 1, Properties: {"K${Each}": {ForEach: {In: [a, b], As: V}, Yield: !Ref V}}}}}
expect: {Resources: {R1: {Type: T, Properties: {K1: [a, b]}}}}
---
name: two mapping entries with one key
template: {Resources: {R: {Type: T, Properties: {M: {"K${Each | lower}": {ForEach: [a, A], Yield: x}}}}}}
error: ['appear twice']
---
name: a mapping entry that meets a later fixed key
template: {Resources: {R: {Type: T, Properties: {M: {"K${Each}": {ForEach: [a], Yield: x}, Ka: y}}}}}
error: ['Resources.R.Properties.M.Ka: appear twice']
---
name: a key with a placeholder that meets a fixed key
template: {Resources: {R: {Type: T, Count: 2, Properties: {M: {K2: y, "K${Each}": x}}}}}
error: ['Resources.R.Properties.M.K${Each} (copy R2): appear twice']
---
name: Yield stands alone
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: [a], Yield: x, Other: y}]}}}}
error: ['Resources.R.Properties.L.0: whole body']
---
name: Count with ForEach
template: {Resources: {R: {Type: T, Count: 1, ForEach: [a]}}}
error: ['Resources.R: takes one loop']
---
name: Count beside Type with ForEach under Properties
template: {Resources: {R: {Type: "AWS::SNS::Topic", Count: 1, Properties: {ForEach: [a]}}}}
error: ['Resources.R: takes one loop']
---
name: a placeholder in a named loop's name
template: {Resources: {"R${Each}": {Type: T, ForEach: [a]}}}
error:
  - 'Resources.R${Each}: cannot hold a placeholder'
  - 'LogicalId'
---
name: ForEach under Properties, and the types where Count is a property
template:
  Resources:
    Q: {Type: "AWS::SQS::Queue", Properties: {ForEach: [a], QueueName: !Ref Each}}
    C: {Type: "AWS::CloudFormation::CustomResource", Properties: {Count: 2, ForEach: [a]}}
    X: {Type: "Vendor::Service::Thing", Properties: {Count: 2}}
    W: {Type: "AWS::CloudFormation::WaitCondition", Count: 1, Properties: {Count: 5}}
    S: {Type: "AWS::Serverless::Function", Count: 1, Properties: {Events: {"E${V}": {ForEach: {In: [a], As: V}, Type: Api}}}}
expect:
  Resources:
    QA: {Type: "AWS::SQS::Queue", Properties: {QueueName: a}}
    C: {Type: "AWS::CloudFormation::CustomResource", Properties: {Count: 2, ForEach: [a]}}
    X: {Type: "Vendor::Service::Thing", Properties: {Count: 2}}
    W1: {Type: "AWS::CloudFormation::WaitCondition", Properties: {Count: 5}}
    S1: {Type: "AWS::Serverless::Function", Properties: {Events: {Ea: {Type: Api}}}}
---
name: a deeper Count is a property, even in a loop
template: {Resources: {R: {Type: T, Count: 1, CreationPolicy: {ResourceSignal: {Count: !Ref Each}}, Properties: {L: [{Count: 3, N: !Ref Each}]}}}}
expect: {Resources: {R1: {Type: T, CreationPolicy: {ResourceSignal: {Count: 1}}, Properties: {L: [{Count: 3, N: 1}]}}}}
---
name: a deeper ForEach that uses no variable is data
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: [a, b], N: Each}], M: {ForEach: {Type: Map}}}}}}
expect: {}
---
name: a deeper ForEach with As but nothing to loop over
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: {As: V, Over: [a]}, N: !Ref V}]}}}}
error: ['Resources.R.Properties.L.0.ForEach: is no loop']
---
name: a deeper ForEach with in
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: {in: [a]}, N: x}]}}}}
error:
  - 'Resources.R.Properties.L.0.ForEach: is no loop'
  - 'In'
---
name: a deeper ForEach with COUNT
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: {COUNT: 2}, N: x}]}}}}
error:
  - 'Resources.R.Properties.L.0.ForEach: is no loop'
  - 'Count'
---
name: a deeper ForEach with like
template: {Resources: {R: {Type: T, Properties: {M: {ForEach: {like: W}, N: x}}}}}
error:
  - 'Resources.R.Properties.M.ForEach: is no loop'
  - 'Like'
---
name: splicing, also through an If decided now, but not into arguments
template:
  Resources:
    W: {Type: T, Count: 2}
    R:
      Type: T
      ForEach: {In: {k: [a, b]}}
      Properties:
        Variable: [x, !Ref Each, y]
        Through: [!If [true, !Ref Each, z], !If [false, z, !Ref W(*)], !If [true, {ForEach: {Count: 2, As: I}, Yield: !Ref I}, z]]
        Literal: [!If [true, [p, q], z]]
        Argument: !Join ["-", !Ref Each]
        Inner: !Join ["-", [x, !Ref Each]]
expect:
  Resources:
    W1: {Type: T}
    W2: {Type: T}
    RK:
      Type: T
      Properties: {Variable: [x, a, b, y], Through: [a, b, !Ref W1, !Ref W2, 1, 2], Literal: [[p, q]], Argument: !Join ["-", [a, b]], Inner: !Join ["-", [x, a, b]]}
---
name: a list in a branch of an If that is a value
template:
  Conditions: {C: !Equals [a, a]}
  Resources: {W: {Type: T, Count: 1}, R: {Type: T, Properties: {V: !If [C, !Ref W(*), {ForEach: [a], Yield: !Ref Each}]}}}
expect: {Resources: {W1: {Type: T}, R: {Type: T, Properties: {V: !If [C, [!Ref W1], [a]]}}}}
---
name: all copies cannot be spliced through an If left for CloudFormation
template: {Conditions: {C: !Equals [a, a]}, Resources: {W: {Type: T, Count: 1}, R: {Type: T, Properties: {L: [!If [C, !Ref W(*), x]]}}}}
error: ['Resources.R.Properties.L.0: cannot be spliced']
---
name: nor can a loop
template: {Conditions: {C: !Equals [a, a]}, Resources: {R: {Type: T, Properties: {L: [!If [C, x, {ForEach: [a], Yield: y}]]}}}}
error: ['Resources.R.Properties.L.0: cannot be spliced']
---
name: nor a list-valued variable, however deep the If
template: {Conditions: {C: !Equals [a, a]}, Resources: {R: {Type: T, ForEach: {In: {k: [a]}}, Properties: {L: [!If [C, x, !If [C, !Ref Each, y]]]}}}}
error: ['Resources.R.Properties.L.0.Fn::If.2 (copy RK): cannot be spliced']
---
name: operands of And and Or are spliced, and one is unwrapped
template:
  Conditions:
    Two: !Or [{ForEach: [a, b], Yield: !Equals [!Ref "AWS::Region", !Ref Each]}]
    Mixed: !And [!Condition Two, {ForEach: [a], Yield: !Equals [x, !Ref Each]}]
    One: !And [{ForEach: [a], Yield: !Equals [x, !Ref Each]}]
  Resources: {R: {Type: T}}
expect:
  Conditions:
    Two: !Or [!Equals [!Ref "AWS::Region", a], !Equals [!Ref "AWS::Region", b]]
    Mixed: !And [!Condition Two, !Equals [x, a]]
    One: !Equals [x, a]
---
name: loops nest
template: {Resources: {R: {Type: T, Count: 1, Properties: {L: [{ForEach: {In: [a, b], As: X}, M: [{ForEach: {Count: 2, As: Y}, Yield: "${Each}${X}${Y}"}]}]}}}}
expect: {Resources: {R1: {Type: T, Properties: {L: [{M: [1a1, 1a2]}, {M: [1b1, 1b2]}]}}}}
---
name: a loop that yields a loop is spliced
template: {Resources: {R: {Type: T, Properties: {L: [{ForEach: [a, b], Yield: {ForEach: {Count: 2, As: Y}, Yield: "${Each}${Y}"}}]}}}}
expect: {Resources: {R: {Type: T, Properties: {L: [a1, a2, b1, b2]}}}}
---
name: other sections never change, but Globals does
template:
  Description: "${Each} %d"
  Metadata: {L: [{ForEach: [a], Yield: !Ref Each}], R: !Ref W}
  Parameters: {Count: {Type: String, Default: "${Each}"}}
  Mappings: {M: {Count: {Count: 2}, ForEach: {In: [a]}}}
  Rules: {R: {Count: 2, Assertions: [{ForEach: [a], Yield: x}]}}
  Globals: {Function: {Layers: !Ref W(*), Environment: {Variables: {"V${Each}": {ForEach: [a], Yield: !Ref W(1)}}}}}
  Resources: {W: {Type: T, Count: 1}}
expect:
  Globals: {Function: {Layers: [!Ref W1], Environment: {Variables: {Va: !Ref W1}}}}
  Resources: {W1: {Type: T}}
---
name: what does not decide the shape stays an intrinsic
template:
  Parameters: {P: {Type: String, Default: p}}
  Mappings: {M: {a: {F: f}}}
  Resources: {R: {Type: T, ForEach: [a], Properties: {A: !Ref P, B: !FindInMap [M, !Ref Each, F], C: !Join ["", [!Ref Each, b]], D: !Sub plain, E: !Split [",", !Ref Each]}}}
expect: {Resources: {RA: {Type: T, Properties: {A: !Ref P, B: !FindInMap [M, a, F], C: !Join ["", [a, b]], D: !Sub plain, E: !Split [",", a]}}}}
---
name: a field that is a list parameter or a Split is spliced
template:
  Parameters: {L: {Type: CommaDelimitedList, Default: "a,b"}}
  Resources: {R: {Type: T, ForEach: {In: {k: {L: !Ref L, S: !Split [",", "x,y"]}}}, Properties: {V: [z, !Ref Each.L, !Ref Each.S], W: !Ref Each.L}}}
expect: {Resources: {RK: {Type: T, Properties: {V: [z, a, b, x, y], W: !Ref L}}}}

name: a template that SAM's transform has been through is refused
template:
  Resources:
    Fn: {Type: "AWS::Lambda::Function", Properties: {Tags: [{Key: "lambda:createdBy", Value: SAM}]}}
error:
  - 'Transform: SAM ran before'
  - '[CountMacro, AWS::Serverless-2016-10-31]'
---
name: an HTTP API's stage bears the mark in a mapping
template:
  Resources:
    Stage: {Type: "AWS::ApiGatewayV2::Stage", Properties: {Tags: {"httpapi:createdBy": SAM}}}
error: ['Transform: SAM ran before']
---
name: beside a SAM resource, the mark shows nothing
template:
  Resources:
    Fn: {Type: "AWS::Lambda::Function", Properties: {Tags: [{Key: "lambda:createdBy", Value: SAM}]}}
    Table: {Type: "AWS::Serverless::SimpleTable"}
expect: {}
---
name: the samples' names may follow SAM
macro: Count
template:
  Resources:
    Fn: {Type: "AWS::Lambda::Function", Properties: {Tags: [{Key: "lambda:createdBy", Value: SAM}]}}
expect: {}
---
name: one written word is no list
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: "a,b"}}
  Resources:
    A: {Type: T, ForEach: var.Names}
    B: {Type: T, ForEach: {In: range(3)}}
    C: {Type: T, ForEach: !If [true, records.yaml, []]}
error:
  - 'Resources.A.ForEach: one word var.Names'
  - 'Did you mean Names'
  - 'Resources.B.ForEach.In: one word range(3)'
  - 'Resources.C.ForEach: one word records.yaml'
---
name: a Where that compares only written text is refused
template:
  Resources:
    A: {Type: T, ForEach: {In: {a: {Env: prod}}, Where: !Equals [Env, prod]}}
    B: {Type: T, ForEach: {In: {a: {Env: prod}}, Where: !Not [!Contains [[prod, dev], Env]]}}
error:
  - 'Resources.A.ForEach.Where: Fn::Equals compares written text'
  - 'Resources.B.ForEach.Where: Fn::Contains compares written text'
---
name: a lone blank, and a line break in a key
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: "orders\nmail"}}
  Mappings: {M: {dev: {Queues: [""]}}}
  Resources:
    A: {Type: T, ForEach: !FindInMap [M, dev, Queues]}
    B: {Type: T, Properties: {V: [{ForEach: !Ref Names, Yield: !Ref Each}]}}
    C: {Type: T, ForEach: ["a\nb"]}
error:
  - 'Resources.A.ForEach: is blank'
  - 'Resources.B.Properties.V.0.ForEach: line break'
  - 'from parameter Names'
  - 'Resources.C.ForEach (item "a\nb"): line break'
---
name: a number keeps its spelling in text
template:
  Parameters: {Jobs: {Type: String, Default: '{"etl": {"Python": 3.10, "Rate": 0.00001}}'}}
  Resources:
    A: {Type: T, ForEach: !Ref Jobs | json, Properties: {V: "${Each.Python} ${Each.Rate}", W: !Ref Each, X: !Join ["", [!Ref Each.Python]]}}
    B: {Type: T, ForEach: {In: {a: 0.00001}}, Properties: {V: "${Each}"}}
expect:
  Resources:
    AEtl: {Type: T, Properties: {V: 3.10 0.00001, W: {Python: 3.1, Rate: 0.00001}, X: !Join ["", ["3.10"]]}}
    BA: {Type: T, Properties: {V: "0.00001"}}
---
name: a blank list has the length 1 in a condition, as for CloudFormation, and 0 in an option
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: ""}}
  Conditions: {HasOne: !Equals [{"Fn::Length": !Ref Names}, 1]}
  Resources:
    Queue: {Type: T, Count: 1, Condition: HasOne}
    None: {Type: T, Count: {"Fn::Length": !Ref Names}}
    Done: {Type: T, DependsOn: Queue}
expect:
  Resources:
    Queue1: {Type: T, Condition: HasOne}
    Done: {Type: T, DependsOn: [Queue1]}
---
name: with Like and a further level, DependsOn waits for its own copies
template:
  Resources:
    S: {Type: T, ForEach: {In: [a, b], As: Name}}
    Rule: {Type: T, ForEach: {Like: S, Where: !Ref Name == 'a', ForEach: {Count: 2, As: N}}}
    Alarm: {Type: T, ForEach: {Like: S}, DependsOn: Rule}
expect:
  Resources:
    SA: {Type: T}
    SB: {Type: T}
    RuleA1: {Type: T}
    RuleA2: {Type: T}
    AlarmA: {Type: T, DependsOn: [RuleA1, RuleA2]}
    AlarmB: {Type: T}
---
name: OrderBy sorts numbers by value
template:
  Resources:
    A: {Type: T, Properties: {V: [{ForEach: {In: ["0.5", 0.25, "0.125", -1, -2, x, 10, 9], OrderBy: !Ref Each}, Yield: "${Each}"}]}}
expect:
  Resources:
    A: {Type: T, Properties: {V: ["-2", "-1", "0.125", "0.25", "0.5", "9", "10", x]}}
---
name: a brace in quoted text does not end the placeholder
template:
  Resources:
    A:
      Type: T
      ForEach: {In: {a: "/{id}"}}
      Properties:
        V: "${Each | replace '}' '+}'} ${Each | replace '{id}' ' '} '}'"
        W: !Sub "${Each | replace '{' '' | replace '}' ''}-${AWS::Region}"
        X: "${name:-'a} ${Each} b'}"
expect:
  Resources:
    AA: {Type: T, Properties: {V: "/{id+} /  '}'", W: !Sub "/id-${AWS::Region}", X: "${name:-'a} /{id} b'}"}}
---
name: an expression on a computed name works in a body
template:
  Parameters: {Owner1: {Type: String, Default: Ops}, Size1: {Type: Number, Default: 2}}
  Resources:
    A: {Type: T, Count: 1, Properties: {V: "${Owner${Each} | upper}", W: !Sub "${Owner${Each} | lower}", X: !Ref "Size${Each} + 1"}}
expect:
  Resources:
    A1: {Type: T, Properties: {V: OPS, W: ops, X: 3}}
---
name: a loop inside Fn::ForEach is refused
template:
  Resources:
    Fn::ForEach::Teams: [Team, [Web], {"Queue${Team}": {Type: T, Count: 2}}]
error: ['Resources.Fn::ForEach::Teams.2.Queue${Team}: inside Fn::ForEach']
---
name: AWS::NoValue stays the DefaultValue of Fn::FindInMap
template:
  Resources:
    A: {Type: T, ForEach: {In: [a], Defaults: {D: !Ref "AWS::NoValue"}}, Properties: {V: !FindInMap [M, x, y, {DefaultValue: !Ref Each.D}]}}
expect:
  Resources:
    AA: {Type: T, Properties: {V: !FindInMap [M, x, y, {DefaultValue: !Ref "AWS::NoValue"}]}}
---
name: every filter on an unknown name stays in plain text, whatever other names there are
template:
  Parameters: {Names: {Type: String, Default: x}}
  Resources:
    A: {Type: T, Count: 1, Properties: {V: "${Name | length} ${items | lower}"}}
expect:
  Resources:
    A1: {Type: T, Properties: {V: "${Name | length} ${items | lower}"}}
---
name: every filter on an unknown name is refused where it would have to be a name, or the loop's variable is unused
template:
  Resources:
    A: {Type: T, Count: 1, Properties: {V: !Sub "${items | length}", W: !Ref items|lower}}
    B: {Type: T, ForEach: {In: [a], As: Tier}, Properties: {V: "${Teir | hash}"}}
error:
  - 'Resources.A.Properties.V: parameter named items'
  - 'Resources.A.Properties.W: parameter named items'
  - 'Resources.B.Properties.V: parameter named Teir'
---
name: a Sub that has lost its braces is written text
parameters: {Names: "a,b"}
template:
  Parameters: {Names: {Type: String}}
  Resources:
    A: {Type: T, ForEach: !Sub Names}
    B: {Type: T, ForEach: !Sub $Names}
    C: {Type: T, ForEach: {In: {a: {Env: prod}}, Where: !Equals [!Sub Env, prod]}}
error:
  - 'Resources.A.ForEach: Write !Ref Names'
  - 'Resources.B.ForEach: one word $Names'
  - 'Resources.C.ForEach.Where: compares written text'

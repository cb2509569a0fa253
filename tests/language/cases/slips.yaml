name: a variable compared with a parameter has lost its Ref
template:
  Parameters: {Env: {Type: String, Default: a}, Names: {Type: CommaDelimitedList, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: [a], Where: !Equals [Each, !Ref Env]}}
    B: {Type: T, ForEach: {In: [a], Where: !Equals [Env, a]}}
    C: {Type: T, ForEach: {In: [a], Where: !Contains [!Ref Names, Each]}}
error:
  - 'Resources.A.ForEach.Where: the word Each'
  - 'Resources.B.ForEach.Where: the word Env'
  - 'Resources.C.ForEach.Where: the word Each'
  - '!Ref Each'
  - '!Ref Env'
---
name: options beside the loop
template:
  Resources:
    Db: {Type: T, Count: 2, Keep: Db}
    Q: {Type: T, Properties: {V: [{ForEach: [a], Where: false, Name: !Ref Each}]}}
error:
  - 'Resources.Db.Keep: beside the loop'
  - 'Resources.Q.Properties.V.0.Where: beside the loop'
  - 'long form'
---
name: a Keep key that is the item, the copy's name, or swapped with its name
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: !Ref Names, Key: "k${Each}", Keep: {a: Old}}}
    B: {Type: T, ForEach: {In: !Ref Names, Keep: {BA: Older}}}
    C: {Type: T, ForEach: {In: !Ref Names, Keep: {Oldest: a}}}
error:
  - 'Resources.A.ForEach.Keep.a: matches no item'
  - 'Resources.B.ForEach.Keep.BA: matches no item'
  - 'Resources.C.ForEach.Keep.Oldest: matches no item'
  - 'Swap'
---
name: the test of an Fn::If that is no condition
template:
  Parameters: {Flag: {Type: String, Default: "yes"}}
  Resources:
    A: {Type: T, Count: 1, Properties: {V: !If [!Ref Flag, a, b], W: !If ["Each::Index == 0", a, b]}}
error:
  - 'Resources.A.Properties.W: neither true'
  - 'Resources.A.Properties.V.Fn::If.0 (copy A1): neither true'
  - 'Resources.A.Properties.V.Fn::If.0 (copy A1): from parameter Flag'
  - '!Ref'
---
name: syntax that would stay in the result
template:
  Resources:
    A: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": [a], X: 1}, X: "${-Each}"}}
    B: {Type: "AWS::SNS::Topic", Properties: {ForEach: [a], Yield: {}}}
error:
  - 'Resources.A.Properties.V.Each::Cycle: would stay in the result'
  - 'Resources.A.Properties.X: does not parse'
  - 'Resources.B: takes no Yield'
---
name: a script in the options cannot follow the copy
template:
  Resources:
    Web: {Type: T, ForEach: {In: [a], Defaults: {Script: "cfn-signal --resource Web"}}}
error:
  - 'Resources.Web.ForEach.Defaults.Script: options are computed'
  - 'into the resource'
---
name: a loop without a name
template:
  Resources:
    "": {Type: T, Count: 1, Properties: {V: x}}
error: ['Resources.: cannot be empty']
---
name: a mapping that an include has yet to complete
template:
  Mappings: {Teams: {a: {V: 1}, "Fn::Transform": {Name: "AWS::Include"}}}
  Resources:
    A: {Type: T, ForEach: !FindInMap [Teams]}
error: ['Resources.A.ForEach: has not run']
---
name: a missing copy is not forgiven in a value that Like inherits
template:
  Conditions: {Never: !Equals [a, b]}
  Resources:
    W: {Type: T, Count: 1}
    A: {Type: T, Condition: Never, ForEach: {Count: 1, Let: {Peer: !Ref W(5)}}}
    B: {Type: T, ForEach: {Like: A}, Properties: {V: !Ref Peer}}
error: ['Resources.A.ForEach.Let.Peer (item "1"): no copy "5"']
---
name: a snippet's computed names quote no value
parameters: {Secret: hunter2}
params: {Secret: hunter2}
template:
  A: {ForEach: !Ref Secret, Yield: "${Each.${Each}}"}
  B: {ForEach: {Count: !Ref "${Secret}"}, Yield: 1}
  C: {ForEach: {In: !Ref Secret, Let: {Name: !Ref "${Each | upper}"}}, Yield: "${Name}"}
  D: {ForEach: !Ref Secert, Yield: 1}
error:
  - 'A.Yield: computed name'
  - 'B.ForEach.Count: parameter named (hidden)'
  - 'B.ForEach.Count: from parameter Secret'
  - 'C.Yield: must be known now'
  - 'C.Yield: from parameter Secret'
  - 'D.ForEach: parameter named Secert'
  - 'Did you mean Secret'
never: [hunter2, HUNTER2]
---
name: an item that would break out of a computed name
template:
  Resources:
    B: {Type: T, ForEach: ["x}${Env"], Properties: {V: !Sub "${P${Each}}"}}
error: ['Resources.B.Properties.V (copy BXEnv): computed name']
---
name: the default name of a copy that is kept under another
template:
  Resources:
    W: {Type: T, ForEach: {Count: 2, Keep: W}}
    R: {Type: T, Properties: {V: !Ref W1}}
error:
  - 'Resources.R.Properties.V: copy is named W'
  - 'named W.'
  - 'Write W(1)'

name: a variable compared with a parameter has lost its Ref
template:
  Parameters: {Env: {Type: String, Default: a}, Names: {Type: CommaDelimitedList, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: [a], Where: !Equals [Each, !Ref Env]}}
    B: {Type: T, ForEach: {In: [a], Where: !Equals [Env, a]}}
    C: {Type: T, ForEach: {In: [a], Where: !Contains [!Ref Names, Each]}}
error: [Resources.A.ForEach.Where, Resources.B.ForEach.Where, Resources.C.ForEach.Where, "!Ref Each", "!Ref Env"]
---
name: options beside the loop
template:
  Resources:
    Db: {Type: T, Count: 2, Keep: Db}
    Q: {Type: T, Properties: {V: [{ForEach: [a], Where: false, Name: !Ref Each}]}}
error: [Resources.Db.Keep, Resources.Q.Properties.V.0.Where, long form]
---
name: a Keep key that is the item, the copy's name, or swapped with its name
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: !Ref Names, Key: "k${Each}", Keep: {a: Old}}}
    B: {Type: T, ForEach: {In: !Ref Names, Keep: {BA: Older}}}
    C: {Type: T, ForEach: {In: !Ref Names, Keep: {Oldest: a}}}
error: [Resources.A.ForEach.Keep.a, Resources.B.ForEach.Keep.BA, Resources.C.ForEach.Keep.Oldest, Swap]
---
name: the test of an Fn::If that is no condition
template:
  Parameters: {Flag: {Type: String, Default: "yes"}}
  Resources:
    A: {Type: T, Count: 1, Properties: {V: !If [!Ref Flag, a, b], W: !If ["Each::Index == 0", a, b]}}
error: [Resources.A.Properties.V, Resources.A.Properties.W, "!Ref"]
---
name: syntax that would stay in the result
template:
  Parameters: {N: {Type: Number, Default: 1}}
  Resources:
    A: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": [a], X: 1}, W: !Ref N + 1, X: "${-Each}"}}
    B: {Type: "AWS::SNS::Topic", Properties: {ForEach: [a], Yield: {}}}
error: [Resources.A.Properties.V, Resources.A.Properties.W, Let, Resources.A.Properties.X, Resources.B, Yield]
---
name: a script in the options cannot follow the copy
template:
  Resources:
    Web: {Type: T, ForEach: {In: [a], Defaults: {Script: "cfn-signal --resource Web"}}}
error: [Resources.Web.ForEach.Defaults.Script, into the resource]
---
name: a loop without a name
template:
  Resources:
    "": {Type: T, Count: 1, Properties: {V: x}}
error: [empty]
---
name: a mapping that an include has yet to complete
template:
  Mappings: {Teams: {a: {V: 1}, "Fn::Transform": {Name: "AWS::Include"}}}
  Resources:
    A: {Type: T, ForEach: !FindInMap [Teams]}
error: [Resources.A.ForEach, "Fn::Transform"]
---
name: a missing copy is not forgiven in a value that Like inherits
template:
  Conditions: {Never: !Equals [a, b]}
  Resources:
    W: {Type: T, Count: 1}
    A: {Type: T, Condition: Never, ForEach: {Count: 1, Let: {Peer: !Ref W(5)}}}
    B: {Type: T, ForEach: {Like: A}, Properties: {V: !Ref Peer}}
error: [Resources.A.ForEach.Let.Peer, no copy]
---
name: a snippet's computed names quote no value
parameters: {Secret: hunter2}
template:
  A: {ForEach: !Ref Secret, Yield: "${Each.${Each}}"}
  B: {ForEach: {Count: !Ref "${Secret}"}, Yield: 1}
  C: {ForEach: {In: !Ref Secret, Let: {Name: !Ref "${Each | upper}"}}, Yield: "${Name}"}
  D: {ForEach: !Ref Secert, Yield: 1}
error: [A.Yield, B.ForEach.Count, C.Yield, Secert, Did you mean Secret]
never: [hunter2, HUNTER2]
---
name: an item that would break out of a computed name
template:
  Resources:
    B: {Type: T, ForEach: ["x}${Env"], Properties: {V: !Sub "${P${Each}}"}}
error: [Resources.B.Properties.V, is no name]
---
name: the default name of a copy that is kept under another
template:
  Resources:
    W: {Type: T, ForEach: {Count: 2, Keep: W}}
    R: {Type: T, Properties: {V: !Ref W1}}
error: [Resources.R.Properties.V, named W., Write W(1)]

name: a variable compared with a parameter has lost its Ref
template:
  Parameters: {Env: {Type: String, Default: a}, Names: {Type: CommaDelimitedList, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: [a], Where: !Equals [Each, !Ref Env]}}
    B: {Type: T, ForEach: {In: [a], Where: !Equals [Env, a]}}
    C: {Type: T, ForEach: {In: [a], Where: !Contains [!Ref Names, Each]}}
error:
  - 'Resources.A.ForEach.Where: Fn::Equals compares the word Each itself'
  - 'Resources.B.ForEach.Where: Fn::Equals compares the word Env itself'
  - 'Resources.C.ForEach.Where: Fn::Contains compares the word Each itself'
  - '!Ref Each'
  - '!Ref Env'
---
name: options beside the loop
template:
  Resources:
    Db: {Type: T, Count: 2, Keep: Db}
    Q: {Type: T, Properties: {V: [{ForEach: [a], Where: false, Name: !Ref Each}]}}
error:
  - 'Resources.Db.Keep: Keep stands beside the loop, where it has no effect'
  - 'Resources.Q.Properties.V.0.Where: Where stands beside the loop, where it has no effect'
  - long form
---
name: a Keep key that is the item, the copy's name, or swapped with its name
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: !Ref Names, Key: "k${Each}", Keep: {a: Old}}}
    B: {Type: T, ForEach: {In: !Ref Names, Keep: {BA: Older}}}
    C: {Type: T, ForEach: {In: !Ref Names, Keep: {Oldest: a}}}
error:
  - 'Resources.A.ForEach.Keep.a: The Keep key a matches no item, but is nearly "ka"'
  - 'Resources.B.ForEach.Keep.BA: The Keep key BA matches no item, but is nearly "a"'
  - 'Resources.C.ForEach.Keep.Oldest: The Keep key Oldest matches no item, and its name does'
  - Swap
---
name: the test of an Fn::If that is no condition
template:
  Parameters: {Flag: {Type: String, Default: "yes"}}
  Resources:
    A: {Type: T, Count: 1, Properties: {V: !If [!Ref Flag, a, b], W: !If ["Each::Index == 0", a, b]}}
error:
  - 'Resources.A.Properties.W: Fn::If is given "Each::Index == 0", which is neither true, false nor a condition''s name'
  - 'Resources.A.Properties.V.Fn::If.0 (copy A1): Fn::If is given "yes", which is neither true, false nor a condition''s name (from parameter Flag)'
  - '!Ref'
---
name: syntax that would stay in the result
template:
  Resources:
    A: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": [a], X: 1}, X: "${-Each}"}}
    B: {Type: "AWS::SNS::Topic", Properties: {ForEach: [a], Yield: {}}}
error:
  - 'Resources.A.Properties.V.Each::Cycle: Each::Cycle would stay in the result'
  - 'Resources.A.Properties.X: The expression -Each does not parse: Each is unexpected'
  - 'Resources.B: A loop under Properties copies the resource, and takes no Yield'
---
name: a script in the options cannot follow the copy
template:
  Resources:
    Web: {Type: T, ForEach: {In: [a], Defaults: {Script: "cfn-signal --resource Web"}}}
error:
  - 'Resources.Web.ForEach.Defaults.Script: This script names Web, but a loop''s options are computed before its copies are named'
  - into the resource
---
name: a loop without a name
template:
  Resources:
    "": {Type: T, Count: 1, Properties: {V: x}}
error: ['Resources.: A loop''s name cannot be empty']
---
name: a mapping that an include has yet to complete
template:
  Mappings: {Teams: {a: {V: 1}, "Fn::Transform": {Name: "AWS::Include"}}}
  Resources:
    A: {Type: T, ForEach: !FindInMap [Teams]}
error: ['Resources.A.ForEach: This mapping is completed by an Fn::Transform that has not run']
---
name: a missing copy is not forgiven in a value that Like inherits
template:
  Conditions: {Never: !Equals [a, b]}
  Resources:
    W: {Type: T, Count: 1}
    A: {Type: T, Condition: Never, ForEach: {Count: 1, Let: {Peer: !Ref W(5)}}}
    B: {Type: T, ForEach: {Like: A}, Properties: {V: !Ref Peer}}
error: ['Resources.A.ForEach.Let.Peer (item "1"): W has no copy "5"']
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
  - 'A.Yield: A computed name here means nothing'
  - 'B.ForEach.Count: There is no parameter named (hidden) (from parameter Secret)'
  - 'C.Yield: ${Name} must be known now. There is no parameter named (hidden) (from parameter Secret)'
  - 'D.ForEach: There is no parameter named Secert'
  - Did you mean Secret
never: [hunter2, HUNTER2]
---
name: an item that would break out of a computed name
template:
  Resources:
    B: {Type: T, ForEach: ["x}${Env"], Properties: {V: !Sub "${P${Each}}"}}
error: ['Resources.B.Properties.V (copy BXEnv): The computed name "Px}${Env" is no name']
---
name: the default name of a copy that is kept under another
template:
  Resources:
    W: {Type: T, ForEach: {Count: 2, Keep: W}}
    R: {Type: T, Properties: {V: !Ref W1}}
error: ['Resources.R.Properties.V: There is no W1: that copy is named W', named W., 'Write W(1)']

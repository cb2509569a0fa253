name: Defaults see the key that Key gives, and Key the one that the item has
template:
  Resources:
    Q:
      Type: T
      ForEach: {In: {A: {}}, Key: "k${Each::Key | lower}", Defaults: {Name: "q-${Each::Key}"}}
      Properties: {V: !Ref Each.Name}
expect:
  Resources:
    QKa: {Type: T, Properties: {V: q-ka}}
---
name: references beside a computed attribute, between spaces and in JSON data
template:
  Parameters: {Env: {Type: String, Default: a}}
  Resources:
    W: {Type: T, Count: 1}
    A: {Type: T, Properties: {V: {"Fn::GetAtt": [W(1), !Sub "Outputs.${Env}"]}}}
    B: {Type: T, Properties: {V: !Sub "${ W(1) }"}}
    C: {Type: T, Properties: {V: !ToJsonString [x, !Ref W(*)]}}
expect:
  Resources:
    W1: {Type: T}
    A: {Type: T, Properties: {V: {"Fn::GetAtt": [W1, !Sub "Outputs.${Env}"]}}}
    B: {Type: T, Properties: {V: !Sub "${W1}"}}
    C: {Type: T, Properties: {V: !ToJsonString [x, !Ref W1]}}
---
name: a computed variable of an Fn::Sub, and an added one that avoids a copy's name
template:
  Resources:
    Var: {Type: T, Count: 1}
    A: {Type: T, ForEach: [A], Properties: {V: !Sub ["${K${Each}}", {"K${Each}": v}]}}
    B: {Type: T, ForEach: {In: {b: !ImportValue x}}, Properties: {V: !Sub "${Var(1)} ${Each}"}}
expect:
  Resources:
    Var1: {Type: T}
    AA: {Type: T, Properties: {V: !Sub ["${KA}", {KA: v}]}}
    BB: {Type: T, Properties: {V: !Sub ["${Var1} ${Var2}", {Var2: !ImportValue x}]}}
---
name: Fn::Contains in a looped condition is decided, and Let can hold a looped condition
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: a}}
  Conditions:
    Has: {ForEach: [a, b], Yield: !Contains [!Ref Names, !Ref Each]}
  Resources:
    Q: {Type: T, ForEach: {In: [a, b], Let: {Wanted: !Condition Has}, Where: !Ref Wanted}}
expect:
  Conditions:
    HasA: !Equals ["true", "true"]
    HasB: !Equals ["true", "false"]
  Resources:
    QA: {Type: T}
---
name: looking a name up plans no loop that waits for the one that asks
template:
  Resources:
    A: {Type: T, ForEach: [!Ref Old]}
    X: {Type: T, ForEach: {Like: A, LogicalId: "Y${Each::Key}"}}
    Z: {Type: T, ForEach: {Count: 1, Keep: Old}}
expect:
  Resources:
    AOld: {Type: T}
    YOld: {Type: T}
    Old: {Type: T}
---
name: a quoted semicolon does not end a cfn command
template:
  Resources:
    Web: {Type: T, Count: 1, Properties: {V: 'cfn-signal -d "a;b" -e $(a | b) -r Web; cp -r Web x'}}
expect:
  Resources:
    Web1: {Type: T, Properties: {V: 'cfn-signal -d "a;b" -e $(a | b) -r Web1; cp -r Web x'}}
---
name: DependsOn and Condition computed with functions
template:
  Parameters: {Env: {Type: String, Default: Prod}}
  Conditions: {IsProd1: !Equals [a, a], Never: !Equals [a, b]}
  Resources:
    Prod: {Type: T, Count: 1}
    Spare: {Type: T, Count: 1, Condition: Never}
    A: {Type: T, Count: 1, Condition: !Sub "Is${Env}${Each}", DependsOn: [!Sub "${Env}${Each}", "Spare${Each}"]}
expect:
  Resources:
    Prod1: {Type: T}
    Spare1: {Type: T, Condition: Never}
    A1: {Type: T, Condition: IsProd1, DependsOn: [Prod1]}
---
name: the own name follows through nested functions, backticks and a command that is a list
template:
  Conditions: {C: !Equals [a, a]}
  Resources:
    Web:
      Type: T
      Count: 1
      Properties:
        A: !Join ["", ["cfn-init ", !If [C, "-r Web", "-r Web -v"]]]
        B: !Join ["", [cfn-init, !Join ["", [" -r ", Web]]]]
        C: "cfn-signal -e `a | b` -r Web"
        D: [/opt/aws/bin/cfn-signal, --resource, Web]
        E: [other, --resource, Web]
        F: 'sh -c "cfn-init -v; cp -r Web x"'
expect:
  Resources:
    Web1:
      Type: T
      Properties:
        A: !Join ["", ["cfn-init ", !If [C, "-r Web1", "-r Web1 -v"]]]
        B: !Join ["", [cfn-init, !Join ["", [" -r ", Web1]]]]
        C: "cfn-signal -e `a | b` -r Web1"
        D: [/opt/aws/bin/cfn-signal, --resource, Web1]
        E: [other, --resource, Web]
        F: 'sh -c "cfn-init -v; cp -r Web x"'
---
name: an Fn::Sub with an empty map and nothing to replace, as a function's argument
template:
  Resources:
    A: {Type: T, Count: 1, Properties: {V: {"Fn::Base64": !Sub [text, {}]}}}
expect:
  Resources:
    A1: {Type: T, Properties: {V: {"Fn::Base64": !Sub [text, {}]}}}

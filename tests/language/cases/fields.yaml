name: records that fit their fields, and values that are not known early
template:
  Resources:
    R: {Type: T}
    Q:
      Type: T
      ForEach:
        In:
          a: {Account: "012345670123", Seconds: "60", Stages: [dev]}
          b: {Account: !GetAtt R.Id, Seconds: 0.5, Stages: [!Ref R], Tier: gold}
        Defaults: {Tier: standard, Limit: !Ref "AWS::NoValue"}
        Fields:
          Tier: {AllowedValues: [standard, gold]}
          Account: {AllowedPattern: "[0-9]{12}"}
          Seconds: {Type: Number, MaxValue: 60}
          Stages: {Type: List, AllowedValues: [dev, prod]}
          Limit:
expect:
  Resources: {R: {Type: T}, QA: {Type: T}, QB: {Type: T}}
---
name: every wrong value is refused at its row, though Where would drop it
template:
  Resources:
    Q:
      Type: T
      ForEach:
        In:
          a: {Account: 1234, Stages: [dev, prd]}
          b: {Acount: "012345670123", Stages: dev}
        Fields:
          Account: {AllowedPattern: "[0-9]{12}", ConstraintDescription: "twelve digits, in quotes"}
          Stages: {Type: List, AllowedValues: [dev, prod]}
        Where: false
error:
  - 'Resources.Q.ForEach.In.a.Account (item "a"): twelve digits, in quotes'
  - 'Resources.Q.ForEach.In.a.Stages.1 (item "a"): Did you mean prod'
  - 'Resources.Q.ForEach.In.b.Acount (item "b"): Did you mean Account'
  - 'Resources.Q.ForEach.In.b.Stages (item "b"): a list'
  - 'Resources.Q.ForEach.In.b (item "b"): lacks Account'
---
name: a row is found in a shared value, in a mapping and in a list
template:
  Mappings: {M: {a: {N: 3}}}
  Metadata: {CountMacro: {Let: {Rows: [{Name: x, N: 0}], Shape: {N: {MinValue: 1, MaxValue: 2}}}}}
  Resources:
    A: {Type: T, ForEach: {In: !FindInMap [M], Fields: !Ref Shape}}
    B: {Type: T, ForEach: {In: !Ref Rows, Key: !Ref Each.Name, Fields: {Name: {MinLength: 2}, N: {Type: Boolean}}}}
    C: {Type: T, ForEach: {In: [a], Fields: {N: {}}}}
error:
  - 'Mappings.M.a.N (item "a"): at most 2'
  - 'Metadata.CountMacro.Let.Rows.0.Name (item 1, "x"): 2 characters'
  - 'Metadata.CountMacro.Let.Rows.0.N (item 1, "x"): true or false'
  - 'Resources.C.ForEach.In.0 (item 1): must be a record'
---
name: slips in Fields itself
template:
  Resources:
    A: {Type: T, ForEach: {In: [], Fields: {N: {AllowedValue: [a]}}}}
    B: {Type: T, ForEach: {In: [], Fields: {N: {AllowedPattern: "(a)\\1"}}}}
    C: {Type: T, ForEach: {In: [], Fields: {N: Number}}}
    D: {Type: T, ForEach: {In: [], Defaults: {N: x}, Fields: {N: {Type: Number}}}}
    E: {Type: T, ForEach: {Count: 1, Fields: {}}}
error:
  - 'Resources.A.ForEach.Fields.N.AllowedValue: Did you mean AllowedValues'
  - 'Resources.B.ForEach.Fields.N.AllowedPattern: back reference'
  - 'Resources.C.ForEach.Fields.N: takes a mapping'
  - 'Resources.D.ForEach.Defaults.N: a number'
  - 'Resources.E.ForEach.Fields: only with In'
---
name: a pattern that would backtrack for years is answered
template:
  Resources:
    A: {Type: T, ForEach: {In: {a: {N: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!}}, Fields: {N: {AllowedPattern: "(a+|a)+"}}}}
error: ['Resources.A.ForEach.In.a.N (item "a"): that matches']
---
name: a default is held to Fields, be it a list, a parameter or part of a computed mapping
parameters: {Stage: prd}
template:
  Parameters: {Stage: {Type: String}}
  Metadata: {CountMacro: {Let: {Base: {N: prd}, Shape: {N: {AllowedValues: [prod]}}}}}
  Resources:
    A: {Type: T, ForEach: {In: {a: {}}, Defaults: {N: [prod, prd]}, Fields: {N: {Type: List, AllowedValues: [prod]}}}}
    B: {Type: T, ForEach: {In: {a: {}}, Defaults: {N: !Ref Stage}, Fields: !Ref Shape}}
    C: {Type: T, ForEach: {In: {a: {N: prod}, b: }, Defaults: !Ref Base, Fields: !Ref Shape}}
error:
  - 'Resources.A.ForEach.Defaults.N.1: Did you mean prod'
  - 'Resources.B.ForEach.Defaults.N: Did you mean prod'
  - 'Resources.C.ForEach.Defaults.N (item "b"): Did you mean prod'
---
name: the keys of a mapping are held to the allowed values
template:
  Resources:
    A: {Type: T, ForEach: {In: {a: {Stages: {dev: 1, prd: 2}}}, Fields: {Stages: {Type: Mapping, AllowedValues: [dev, prod]}}}}
error: ['Resources.A.ForEach.In.a.Stages.prd (item "a"): Did you mean prod']

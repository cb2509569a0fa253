name: under Count nothing else is expanded or rewritten
macro: Count
template:
  Resources:
    W: {Type: T, Count: "1", Properties: {"K%d": ["date +%d %s", "${Each} --resource W", !Ref W, !Sub "n%d", 'a "b" \c', [{ForEach: [a], Yield: x}]]}}
    A: {Type: T, ForEach: [a], DependsOn: W}
    B: {Type: T, ExplodeMap: M}
    C: {Type: "AWS::SNS::Topic", Properties: {Count: 2}}
  Outputs: {O: {Count: 2, Value: !Ref W(1)}}
expect:
  Resources:
    W1: {Type: T, Properties: {K1: ["date +1 %s", "${Each} --resource W", !Ref W, !Sub "n1", 'a "b" \c', [{ForEach: [a], Yield: x}]]}}
    A: {Type: T, ForEach: [a], DependsOn: W}
    B: {Type: T, ExplodeMap: M}
    C: {Type: "AWS::SNS::Topic", Properties: {Count: 2}}
---
name: under Count lists number from 0, and any other value is a list of one
macro: Count
template:
  Parameters: {N: {Type: Number, Default: 2}, L: {Type: CommaDelimitedList, Default: "a,,"}, J: {Type: String, Default: '["x", "y"]'}}
  Resources:
    N: {Type: T, Count: !Ref N}
    A: {Type: T, Count: ['q"\n', "${AWS::Region}"], Properties: {V: !Sub "%s/%d"}}
    B: {Type: T, Count: !Ref L, Properties: {V: "<%s>"}}
    C: {Type: T, Count: !Ref J, Properties: {V: "%s"}}
    D: {Type: T, Count: "a,b", Properties: {V: "%s"}}
expect:
  Resources:
    N1: {Type: T}
    N2: {Type: T}
    A0: {Type: T, Properties: {V: !Sub 'q"\n/0'}}
    A1: {Type: T, Properties: {V: !Sub "${AWS::Region}/1"}}
    B0: {Type: T, Properties: {V: <a>}}
    B1: {Type: T, Properties: {V: <>}}
    B2: {Type: T, Properties: {V: <>}}
    C0: {Type: T, Properties: {V: x}}
    C1: {Type: T, Properties: {V: y}}
    D0: {Type: T, Properties: {V: "a,b"}}
---
name: under Count a copy may not overwrite a resource
macro: Count
template: {Resources: {W: {Type: T, Count: 1}, W1: {Type: T}}}
error:
  - 'Resources.W: would be named "W1"'
  - 'Resources.W: as Resources.W1'
---
name: under Count a secret is refused
macro: Count
template: {Parameters: {S: {Type: String, NoEcho: true, Default: hunter2}}, Resources: {W: {Type: T, Count: !Ref S}}}
error: ['Resources.W.Count: Parameter S is NoEcho']
never: [hunter2]
---
name: any other name means CountMacro
macro: Counter
template: {Resources: {W: {Type: T, ForEach: [a]}}}
expect: {Resources: {WA: {Type: T}}}
---
name: under Explode only ExplodeMap is expanded, in all three sections
macro: Explode
template:
  Mappings: {M: {b: {N: 2, Use: true, Path: "/!Explode Name", Name: 'x"\y'}, a: {N: 1, Use: false, Path: p, Name: n}}}
  Conditions: {C: {ExplodeMap: M, "Fn::Equals": ["!Explode Use", true]}}
  Resources:
    R: {Type: T, ExplodeMap: M, Properties: {V: ["!explode N", "!EXPLODE Path and !Explode Name", "${Each} %d --resource R", !Ref R]}}
    W: {Type: T, Count: 2, DependsOn: R}
  Outputs: {O: {ExplodeMap: M, Value: !Sub "!Explode Name"}}
expect:
  Conditions: {Ca: !Equals [false, true], Cb: !Equals [true, true]}
  Resources:
    Ra: {Type: T, Properties: {V: [1, p and n, "${Each} %d --resource R", !Ref R]}}
    Rb: {Type: T, Properties: {V: [2, '/x"\y and x"\y', "${Each} %d --resource R", !Ref R]}}
    W: {Type: T, Count: 2, DependsOn: R}
  Outputs: {Oa: {Value: !Sub n}, Ob: {Value: !Sub 'x"\y'}}
---
name: ExplodeMap beside the macro's own loops
template:
  Mappings: {M: {a: {Name: n}}}
  Resources: {R: {Type: T, ExplodeMap: M, Properties: {V: "!Explode Name --resource R %d"}}, W: {Type: T, Count: 1, Properties: {V: !Ref Ra}}}
expect: {Resources: {Ra: {Type: T, Properties: {V: "n --resource Ra %d"}}, W1: {Type: T, Properties: {V: !Ref Ra}}}}
---
name: a number or boolean inside longer text
macro: Explode
template: {Mappings: {M: {a: {Days: 7, Use: true}}}, Resources: {R: {Type: T, ExplodeMap: M, Properties: {V: "keep-!Explode Days", W: "!Explode Use!"}}}}
error:
  - 'Resources.R.Properties.V (copy Ra): inside longer text'
  - 'Resources.R.Properties.W (copy Ra): inside longer text'
---
name: two fields of which one's name starts the other's
macro: Explode
template: {Mappings: {M: {a: {Net: x, NetMask: y}}}, Resources: {R: {Type: T, ExplodeMap: M, Properties: {V: "!Explode Net/!Explode NetMask"}}}}
error: ['Resources.R.Properties.V (copy Ra): starts NetMask']
---
name: such fields in strings of their own
macro: Explode
template: {Mappings: {M: {a: {Net: x, NetMask: y}}}, Resources: {R: {Type: T, ExplodeMap: M, Properties: {V: ["!Explode Net", "!Explode NetMask"]}}}}
expect: {Resources: {Ra: {Type: T, Properties: {V: [x, y]}}}}
---
name: a missing mapping and a missing field
macro: Explode
template: {Mappings: {Plans: {a: {Days: 7}}}, Resources: {R: {Type: T, ExplodeMap: Plnas}, S: {Type: T, ExplodeMap: Plans, Properties: {V: "!Explode Dasy"}}}}
error:
  - 'Resources.R.ExplodeMap: no mapping named'
  - 'Resources.S.Properties.V (copy Sa): no field Dasy'
  - 'Plans'
  - 'Days'
---
name: a key that makes no valid name, and two copies with one ResourceName
macro: Explode
template: {Mappings: {M: {a-b: {F: x}}, N: {a: {ResourceName: Same}, b: {ResourceName: Same}}}, Resources: {R: {Type: T, ExplodeMap: M}, S: {Type: T, ExplodeMap: N}}}
error:
  - 'Resources.R: is not a logical ID'
  - 'Resources.S: would be named "Same"'
  - 'Resources.S: copy of S with'
---
name: "%d where it cannot be a format"
template: {Resources: {W: {Type: T, Count: 1, Properties: {"K%d": ["%d", "a-%d_b.c:d/e %dX%d", !Sub "n%d", !Sub "${AWS::Region}-%d", "%d-${Each}", "50% %s"]}}}}
expect: {Resources: {W1: {Type: T, Properties: {K1: ["1", "a-1_b.c:d/e 1X1", !Sub n1, !Sub "${AWS::Region}-1", 1-1, "50% %s"]}}}}
---
name: "%d before a lower-case letter or a brace"
template: {Resources: {W: {Type: T, Count: 1, Properties: {A: "%days", B: "%d{ISO8601}"}}}}
error:
  - 'Resources.W.Properties.A: part of a format'
  - 'Resources.W.Properties.B: part of a format'
  - '${Each}'
  - 'ForEach: {Count:'
---
name: "%d among other characters"
template: {Resources: {W: {Type: T, Count: 1, Properties: {A: "%m-%d", B: "n=%d"}}}}
error:
  - 'Resources.W.Properties.A: part of a format'
  - 'Resources.W.Properties.B: part of a format'
---
name: "%d in a script"
template: {Resources: {W: {Type: T, Count: 1, Metadata: {"AWS::CloudFormation::Init": {c: "n %d"}}, Properties: {UserData: "n %d", B: !Base64 "n %d"}}}}
error:
  - 'Resources.W.Properties.UserData: part of a format'
  - 'Resources.W.Properties.B.Fn::Base64: part of a format'
  - 'Resources.W.Metadata.AWS::CloudFormation::Init.c: part of a format'
---
name: "%d means nothing in other loops or outside"
template: {Resources: {A: {Type: T, ForEach: [a], Properties: {V: "n%d"}}, B: {Type: T, ForEach: {Like: W}, Properties: {V: "n%d"}}, W: {Type: T, Count: 1}, C: {Type: T, Properties: {V: "n%d"}}}}
expect: {Resources: {AA: {Type: T, Properties: {V: "n%d"}}, B1: {Type: T, Properties: {V: "n%d"}}, W1: {Type: T}, C: {Type: T, Properties: {V: "n%d"}}}}

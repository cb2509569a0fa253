name: selectors by key
template:
  Parameters: {Primary: {Type: String, Default: a-dlq}}
  Resources:
    Q: {Type: T, ForEach: [a-dlq, Each, 10.0.0.0/24, us-east-1a]}
    R: {Type: T, ForEach: [a], Properties: {V: [!Ref Q(us-east-1a), !Ref "Q('Each')", !Ref "Q(${Each}-dlq)", !Ref Q(Primary), !GetAtt Q(10.0.0.0/24).Arn, !Ref "Q[a-dlq]", !Sub "${Q(${Each}-dlq).Arn}"]}}
expect:
  Resources:
    QADlq: {Type: T}
    QEach: {Type: T}
    Q10x0x0x0x24: {Type: T}
    QUsEast1a: {Type: T}
    RA: {Type: T, Properties: {V: [!Ref QUsEast1a, !Ref QEach, !Ref QADlq, !Ref QADlq, !GetAtt Q10x0x0x0x24.Arn, !Ref QADlq, !Sub "${QADlq.Arn}"]}}
---
name: selectors by expression, and Fn::GetAtt split at any dot
template:
  Resources:
    W: {Type: T, Count: 1}
    R:
      Type: T
      ForEach: {In: {k: {N: 1}}}
      Properties:
        V: [!Ref W(Each.N), !Ref W((Each::Number + 1) / 2), !Ref W(1).Alias]
        G: [!GetAtt W(Each.N).A.B, {"Fn::GetAtt": W(Each.N).A.B}, !GetAtt [W(Each.N), A.B], !GetAtt [W(Each.N).A, B], !GetAtt [W(1), A, B]]
        Untouched: {"Fn::GetAtt": Plain.A.B}
    Plain: {Type: T}
expect:
  Resources:
    W1: {Type: T}
    RK: {Type: T, Properties: {V: [!Ref W1, !Ref W1, !Ref W1.Alias], G: [!GetAtt W1.A.B, !GetAtt W1.A.B, !GetAtt W1.A.B, !GetAtt W1.A.B, !GetAtt W1.A.B], Untouched: {"Fn::GetAtt": Plain.A.B}}}
    Plain: {Type: T}
---
name: a selector whose value is a plain Ref means its name
template: {Resources: {Left: {Type: T}, M: {Type: T, ForEach: [!Ref Left]}, R: {Type: T, ForEach: {In: {k: !Ref Left}}, Properties: {V: !Ref M(Each)}}}}
expect: {Resources: {Left: {Type: T}, MLeft: {Type: T}, RK: {Type: T, Properties: {V: !Ref MLeft}}}}
---
name: a selector with a placeholder is an exact key
template: {Parameters: {P: {Type: String, Default: other}}, Resources: {Q: {Type: T, ForEach: [P, "*", other]}, R: {Type: T, ForEach: [P, "*"], Properties: {V: !Ref "Q(${Each})"}}}}
expect: {Resources: {QP: {Type: T}, QStar: {Type: T}, QOther: {Type: T}, RP: {Type: T, Properties: {V: !Ref QP}}, RStar: {Type: T, Properties: {V: !Ref QStar}}}}
---
name: a word that is both a key and a parameter or variable
template: {Parameters: {Main: {Type: String, Default: b}}, Resources: {Q: {Type: T, ForEach: [Main, Each, b]}, R: {Type: T, ForEach: [b], Properties: {V: !Ref Q(Main), W: !Ref Q(Each)}}}}
error:
  - 'Resources.R.Properties.V (copy RB): both a key'
  - 'Resources.R.Properties.W (copy RB): both a key'
  - '''Main'''
---
name: a name that is both a parameter and a looped resource
template: {Parameters: {Web: {Type: Number, Default: 1}}, Resources: {Web: {Type: T, Count: !Ref Web, Properties: {V: !Ref Web}}}}
error: ['Resources.Web.Properties.V: both a parameter']
---
name: in options such a name is the parameter
template: {Parameters: {Web: {Type: Number, Default: 1}}, Resources: {Web: {Type: T, Count: !Ref Web}}}
expect: {Resources: {Web1: {Type: T}}}
---
name: all copies in text
template: {Resources: {W: {Type: T, Count: 1}}, Outputs: {O: {Value: !Sub "${W(*)}"}}}
error:
  - 'Outputs.O.Value: is a list'
  - 'Join'
---
name: one selector for each level
template:
  Resources:
    S: {Type: T, ForEach: {In: {a: [p, q], b: [p], c: []}, As: X, ForEach: {In: !Ref X, As: Y}}}
    R: {Type: T, Properties: {One: !Ref S(a)(q), Row: !Ref S(a)(*), Column: !GetAtt "S[*][p].Arn", All: !Ref S(*), Empty: !Ref S(c)(*)}}
expect:
  Resources:
    SAP: {Type: T}
    SAQ: {Type: T}
    SBP: {Type: T}
    R: {Type: T, Properties: {One: !Ref SAQ, Row: [!Ref SAP, !Ref SAQ], Column: [!GetAtt SAP.Arn, !GetAtt SBP.Arn], All: [!Ref SAP, !Ref SAQ, !Ref SBP], Empty: []}}
---
name: too few or too many selectors, and a key that no level has
template: {Resources: {S: {Type: T, ForEach: {In: [a], As: X, ForEach: [public]}}, R: {Type: T, Properties: {A: !Ref S(a), B: !Ref S(a)(public)(x), C: !Ref S(*)(pubic)}}}}
error:
  - 'Resources.R.Properties.A: selects 1'
  - 'Resources.R.Properties.B: selects 3'
  - 'Resources.R.Properties.C: no copy *'
---
name: a selector on a mistyped or plain name
template: {Resources: {Queue: {Type: T, Count: 1}, R: {Type: T, Properties: {A: !Ref Qeue(1), B: !Ref R(1)}}}}
error:
  - 'Resources.R.Properties.A: not looped'
  - 'Resources.R.Properties.B: not looped'
  - 'Queue'
---
name: looped conditions in Condition, If and other conditions
template:
  Conditions: {C: {Count: 2, "Fn::Equals": ["${Each}", "1"]}, D: {Count: 2, "Fn::Not": [!Condition C]}, E: !Not [!Condition C(2)], Any: !Or [!Condition C(*)]}
  Resources: {R: {Type: T, Condition: C(1)}, S: {Type: T, ForEach: {Count: 2, Where: C}, Properties: {V: !If [D, a, b]}}}
expect:
  Conditions: {C1: !Equals ["1", "1"], C2: !Equals ["2", "1"], D1: !Not [!Condition C1], D2: !Not [!Condition C2], E: !Not [!Condition C2], Any: !Or [!Condition C1, !Condition C2]}
  Resources: {R: {Type: T, Condition: C1}, S1: {Type: T, Properties: {V: !If [D1, a, b]}}}
---
name: a bare looped condition outside its loop
template: {Conditions: {Has: {Count: 1, "Fn::Equals": [a, a]}}, Resources: {R: {Type: T, Condition: Has}}}
error: ['Resources.R.Condition: Has has many copies', 'Has(1)']
---
name: a property named Condition or DependsOn is data
template: {Conditions: {C: {Count: 1, "Fn::Equals": [a, a]}}, Resources: {W: {Type: T, Count: 1}, R: {Type: T, Properties: {DependsOn: W, L: [{Condition: C, Name: x}]}}}}
expect: {Conditions: {C1: !Equals [a, a]}, Resources: {W1: {Type: T}, R: {Type: T, Properties: {DependsOn: W, L: [{Condition: C, Name: x}]}}}}
---
name: pairing through Like, in either direction and between siblings
template:
  Resources:
    A: {Type: T, ForEach: [k], Properties: {V: !Ref B}}
    B: {Type: T, ForEach: {Like: A}, Properties: {V: !Sub "${C.Arn} ${B}"}}
    C: {Type: T, ForEach: {Like: A, As: Other}, Properties: {V: !GetAtt A.Arn}}
expect: {Resources: {AK: {Type: T, Properties: {V: !Ref BK}}, BK: {Type: T, Properties: {V: !Sub "${CK.Arn} ${BK}"}}, CK: {Type: T, Properties: {V: !GetAtt AK.Arn}}}}
---
name: pairing by identical text, with scalars compared as text
template:
  Resources:
    A: {Type: T, Count: 1}
    B: {Type: T, ForEach: {Count: "1", As: N}, Properties: {V: !Ref A}}
    C: {Type: T, ForEach: [80]}
    D: {Type: T, Properties: {L: [{ForEach: {In: ["80"]}, V: !Ref C}]}}
expect: {Resources: {A1: {Type: T}, B1: {Type: T, Properties: {V: !Ref A1}}, C80: {Type: T}, D: {Type: T, Properties: {L: [{V: !Ref C80}]}}}}
---
name: another Start or Key does not pair
template:
  Resources:
    A: {Type: T, Count: 2}
    B: {Type: T, ForEach: {Count: 2, Start: 0, Where: !Ref Each > 0}, Properties: {V: !Ref A}}
    C: {Type: T, ForEach: {Count: 2, Key: !Ref Each}, Properties: {V: !Ref A}}
error: ['Resources.B.Properties.V: A has many copies', 'Resources.C.Properties.V: A has many copies']
---
name: levels pair in any order, and one level pairs from two
template:
  Resources:
    Z: {Type: T, ForEach: [a]}
    S: {Type: T, ForEach: {In: [a], As: X, ForEach: {Count: 1, As: Y}}, Properties: {V: !Ref Z}}
    R: {Type: T, Count: 1, Properties: {L: [{ForEach: {In: [a], As: V}, S: !Ref S}]}}
expect: {Resources: {ZA: {Type: T}, SA1: {Type: T, Properties: {V: !Ref ZA}}, R1: {Type: T, Properties: {L: [{S: !Ref SA1}]}}}}
---
name: every level must pair, and never two with the same one
template: {Resources: {S: {Type: T, ForEach: {Count: 2, As: X, ForEach: {Count: 2, As: Y}}}, R: {Type: T, Count: 2, Properties: {V: !Ref S}}}}
error: ['Resources.R.Properties.V: S has many copies', 'S(']
---
name: of several matches the same variable name wins
template:
  Resources:
    W: {Type: T, ForEach: {Count: 2, As: Y}}
    R: {Type: T, Properties: {L: {ForEach: {Count: 2, As: X, ForEach: {Count: 2, As: Y}}, Yield: !Ref W}}}
expect: {Resources: {W1: {Type: T}, W2: {Type: T}, R: {Type: T, Properties: {L: [!Ref W1, !Ref W2, !Ref W1, !Ref W2]}}}}
---
name: several matches and no such name
template: {Resources: {W: {Type: T, Count: 2}, R: {Type: T, ForEach: {Count: 2, As: X, ForEach: {Count: 2, As: Y}}, Properties: {V: !Ref W}}}}
error: ['Resources.R.Properties.V: W has many copies', 'W(']
---
name: the paired copy was dropped
template: {Resources: {W: {Type: T, ForEach: {In: [kept, dropped], Where: !Ref "Each == 'kept'"}}, R: {Type: T, ForEach: [kept, dropped], Properties: {V: !Ref W}}}}
error:
  - 'Resources.R.Properties.V (copy RDropped): no copy "dropped"'
  - 'kept'
---
name: DependsOn
template:
  Resources:
    W: {Type: T, Count: 2}
    One: {Type: T, Count: 1}
    A: {Type: T, ForEach: {Count: 2, Where: !Ref Each > 1}, DependsOn: W}
    B: {Type: T, ForEach: {Like: W, Where: !Ref Each > 1}, DependsOn: [W, W(2), One]}
    C: {Type: T, DependsOn: One}
    D: {Type: T, DependsOn: W(2)}
    E: {Type: T, Count: 2, DependsOn: E(1)}
    F: {Type: T, DependsOn: [W2, W(*), C]}
expect:
  Resources:
    W1: {Type: T}
    W2: {Type: T}
    One1: {Type: T}
    A2: {Type: T, DependsOn: [W1, W2]}
    B2: {Type: T, DependsOn: [W2, One1]}
    C: {Type: T, DependsOn: [One1]}
    D: {Type: T, DependsOn: W2}
    E1: {Type: T}
    E2: {Type: T, DependsOn: E1}
    F: {Type: T, DependsOn: [W2, W1, C]}
---
name: in DependsOn a kept name still means all copies
template: {Resources: {Db: {Type: T, ForEach: {Count: 2, Keep: Db}}, R: {Type: T, DependsOn: Db, Properties: {V: !Sub "${Db}"}}}}
expect: {Resources: {Db: {Type: T}, Db2: {Type: T}, R: {Type: T, DependsOn: [Db, Db2], Properties: {V: !Sub "${Db}"}}}}
---
name: in an unrelated loop a kept name is unpaired
template: {Resources: {Db: {Type: T, ForEach: {Count: 2, Keep: Db}}, R: {Type: T, ForEach: [a], Properties: {V: !Ref Db}}}}
error: ['Resources.R.Properties.V: Db has many copies', 'Db(1)', 'Db(*)']
---
name: conditional copies
template:
  Conditions: {Y: !Equals [a, a], N: !Equals [a, b]}
  Resources:
    W: {Type: T, ForEach: {In: {a: N, b: Y}}, Condition: "${Each}"}
    R: {Type: T, Condition: Y, DependsOn: W, Properties: {All: !GetAtt W(*).Arn, First: !Select [0, !Ref W(*)], Length: {"Fn::Length": !Ref W(*)}, In: {ForEach: !Ref W(*), Yield: !Ref Each}}}
    S: {Type: T, Count: {"Fn::Length": !Ref W(*)}}
expect:
  Resources:
    WA: {Type: T, Condition: N}
    WB: {Type: T, Condition: Y}
    R: {Type: T, Condition: Y, DependsOn: [WB], Properties: {All: [!If [N, !GetAtt WA.Arn, !Ref "AWS::NoValue"], !GetAtt WB.Arn], First: !Ref WB, Length: 1, In: [!Ref WB]}}
    S1: {Type: T}
---
name: DependsOn keeps copies whose condition it cannot decide
template:
  Parameters: {S: {Type: String, NoEcho: true, Default: x}}
  Conditions: {C: !Equals [!Ref S, y]}
  Resources: {W: {Type: T, Count: 1, Condition: C}, R: {Type: T, DependsOn: W}}
expect: {Resources: {W1: {Type: T, Condition: C}, R: {Type: T, DependsOn: [W1]}}}
---
name: a length cannot
template:
  Parameters: {S: {Type: String, NoEcho: true, Default: x}}
  Conditions: {C: !Equals [!Ref S, y]}
  Resources: {W: {Type: T, Count: 1, Condition: C}, R: {Type: T, Count: {"Fn::Length": !Ref W(*)}}}
error: ['Resources.R.Count: Parameter S is NoEcho']
---
name: which looped outputs take a condition
template:
  Conditions: {C: !Equals [a, a], D: !Equals [b, b]}
  Resources: {W: {Type: T, Count: 1, Condition: C}}
  Outputs:
    Text: {Count: 1, Value: !Sub "${W.Arn}"}
    Own: {Count: 1, Condition: D, Value: !Ref W}
    Guarded: {Count: 1, Value: !If [C, !Ref W, x]}
    Plain: {Value: !Ref W(1)}
expect:
  Resources: {W1: {Type: T, Condition: C}}
  Outputs: {Text1: {Condition: C, Value: !Sub "${W1.Arn}"}, Own1: {Condition: D, Value: !Ref W1}, Guarded1: {Value: !If [C, !Ref W1, x]}, Plain: {Value: !Ref W1}}
---
name: a looped output over copies with different conditions
template:
  Conditions: {IsOne: !Equals [a, a], IsTwo: !Equals [b, b]}
  Resources: {A: {Type: T, Count: 1, Condition: IsOne}, B: {Type: T, Count: 1, Condition: IsTwo}}
  Outputs: {O: {Count: 1, Value: !Sub "${A}${B}"}}
error: ['Outputs.O (copy O1): different conditions']
---
name: a missing copy lists the keys
template: {Resources: {W: {Type: T, ForEach: [red, blue]}, R: {Type: T, DependsOn: W(green)}}}
error:
  - 'Resources.R.DependsOn: no copy "green"'
  - 'red'
  - 'blue'
---
name: a missing copy written out
template: {Resources: {Web: {Type: T, Count: 2}, R: {Type: T, DependsOn: Web3, Properties: {A: !GetAtt Web3.Arn, B: !Sub "${Web3}"}}}}
error:
  - 'Resources.R.DependsOn: no copy named Web3'
  - 'Resources.R.Properties.A: no copy named Web3'
  - 'Resources.R.Properties.B: no copy named Web3'
---
name: a missing copy whose name is computed
template: {Resources: {Web: {Type: T, Count: 2}, R: {Type: T, Count: 3, Properties: {A: !Ref "Web${Each}", B: !Sub "${Web${Each}}", C: !Ref Web%d}}}}
error:
  - 'Resources.R.Properties.A (copy R3): no copy named Web3'
  - 'Resources.R.Properties.B (copy R3): no copy named Web3'
  - 'Resources.R.Properties.C (copy R3): no copy named Web3'
---
name: unless Fn::ForEach could define it
template: {Resources: {Web: {Type: T, Count: 1}, "Fn::ForEach::More": [N, ["3"], {"Web${N}": {Type: T}}], R: {Type: T, Properties: {A: !Ref Web3}}}}
expect: {Resources: {Web1: {Type: T}, "Fn::ForEach::More": [N, ["3"], {"Web${N}": {Type: T}}], R: {Type: T, Properties: {A: !Ref Web3}}}}
---
name: a missing copy where it is never used
template:
  Conditions: {N: !Equals [a, b]}
  Resources:
    W: {Type: T, Count: 1}
    R: {Type: T, Condition: N, DependsOn: [W(2), W(1)], Properties: {A: !Ref W(2), B: !GetAtt W2.Arn, C: !Sub "${AWS::Region}<${W(2).Arn}>"}}
  Outputs: {Gone: {Condition: N, Value: !Ref W(2)}, Stays: {Condition: N, Value: !Ref W(1)}}
expect:
  Resources:
    W1: {Type: T}
    R: {Type: T, Condition: N, DependsOn: [W1], Properties: {A: !Ref "AWS::NoValue", B: !Ref "AWS::NoValue", C: !Sub "${AWS::Region}<>"}}
  Outputs: {Stays: {Condition: N, Value: !Ref W1}}
---
name: a missing copy in the branch that is taken
template: {Conditions: {N: !Equals [a, b]}, Resources: {W: {Type: T, Count: 1}}, Outputs: {O: {Value: !If [N, x, !Ref W(2)]}}}
error: ['Outputs.O.Value.Fn::If.2: no copy "2"']
---
name: a name that SAM would make from the loop's name
template: {Resources: {Fn: {Type: "AWS::Serverless::Function", Count: 2}, R: {Type: T, Count: 2, Properties: {V: !GetAtt FnRole.Arn}}}}
error:
  - 'Resources.R.Properties.V (copy R1): SAM will not make'
  - 'Fn${Each}Role'
---
name: names that SAM makes from a copy or a plain resource
template:
  Resources:
    Fn: {Type: "AWS::Serverless::Function", Count: 1}
    FnMain: {Type: "AWS::Serverless::Function"}
    R: {Type: T, Count: 1, Properties: {V: [!GetAtt "Fn${Each}Role.Arn", !Ref FnMainRole, !Ref ServerlessRestApi]}}
expect:
  Resources:
    Fn1: {Type: "AWS::Serverless::Function"}
    FnMain: {Type: "AWS::Serverless::Function"}
    R1: {Type: T, Properties: {V: [!GetAtt Fn1Role.Arn, !Ref FnMainRole, !Ref ServerlessRestApi]}}
---
name: no copies
template: {Conditions: {C: {Count: 0, "Fn::Equals": [a, a]}}, Resources: {W: {Type: T, ForEach: []}, R: {Type: T, Properties: {V: !Ref W(*)}}}}
expect: {Conditions: null, Resources: {R: {Type: T, Properties: {V: []}}}}
---
name: a section that was empty before stays
template: {Resources: {W: {Type: T, Count: 1}}, Outputs: {}}
expect: {Resources: {W1: {Type: T}}}
---
name: no resources left
template: {Resources: {W: {Type: T, Count: 0}}}
error: ['Resources.W: leave no resource']
---
name: a kept name whose copy is gone
template: {Resources: {W: {Type: T, ForEach: {Count: 0, Keep: Old}}, R: {Type: T, DependsOn: Old, Properties: {V: !Ref Old}}}}
error:
  - 'Resources.R.DependsOn: no copy named Old'
  - 'Resources.R.Properties.V: no copy named Old'
---
name: the name that a kept copy would have had
template: {Resources: {W: {Type: T, ForEach: {Count: 2, Keep: Old}}, R: {Type: T, Properties: {V: !Ref W1}}}}
error: ['Resources.R.Properties.V: copy is named Old']
---
name: DependsOn from loops, variables and inline conditions
template:
  Resources:
    A: {Type: T, Count: 2, DependsOn: !If [!Ref Each > 1, A(Each - 1), !Ref "AWS::NoValue"]}
    B: {Type: T, DependsOn: [{ForEach: [2, 1], Yield: A(Each)}]}
    C: {Type: T, ForEach: {In: {k: [A1, B]}}, DependsOn: !Ref Each}
expect: {Resources: {A1: {Type: T}, A2: {Type: T, DependsOn: A1}, B: {Type: T, DependsOn: [A2, A1]}, CK: {Type: T, DependsOn: [A1, B]}}}
---
name: a looped output takes the condition however it reaches the copy
template:
  Conditions: {C: !Equals [a, a]}
  Resources: {W: {Type: T, Count: 1, Condition: C}}
  Outputs:
    Item: {ForEach: !Ref W(*), Value: !Ref Each}
    Name: {Count: 1, Value: !Ref "W${Each}"}
    Let: {ForEach: {Like: W, Let: {X: !GetAtt W.Arn}}, Value: !Ref X}
expect:
  Resources: {W1: {Type: T, Condition: C}}
  Outputs: {ItemW1: {Condition: C, Value: !Ref W1}, Name1: {Condition: C, Value: !Ref W1}, Let1: {Condition: C, Value: !GetAtt W1.Arn}}
---
name: a loop's own name is the current copy, even in a loop over its siblings
template: {Resources: {R: {Type: T, Count: 2, Properties: {L: {ForEach: {Like: R, As: Peer, Where: !Ref Peer != Each}, Yield: [!Ref R, !Ref R(Peer)]}}}}}
expect: {Resources: {R1: {Type: T, Properties: {L: [[!Ref R1, !Ref R2]]}}, R2: {Type: T, Properties: {L: [[!Ref R2, !Ref R1]]}}}}
---
name: keys that hold brackets and quotes
template:
  Resources:
    Q: {Type: T, ForEach: ["a).b", "it's"]}
    R: {Type: T, Properties: {L: {ForEach: {Like: Q}, Yield: [!Ref "Q(${Each})", !Sub "${Q(${Each}).Arn}", !GetAtt "Q(${Each}).Arn", !Ref Q(Each)]}}}
expect:
  Resources:
    QAB: {Type: T}
    QItS: {Type: T}
    R: {Type: T, Properties: {L: [[!Ref QAB, !Sub "${QAB.Arn}", !GetAtt QAB.Arn, !Ref QAB], [!Ref QItS, !Sub "${QItS.Arn}", !GetAtt QItS.Arn, !Ref QItS]]}}

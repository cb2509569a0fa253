name: Like gives the copies and variables after Where, but not the condition
template:
  Conditions: {C: !Equals [a, a]}
  Resources:
    B: {Type: T, ForEach: {Like: A}, Properties: {V: "${V}${V::Index}${V::Total}${Up}"}}
    A: {Type: T, Condition: C, ForEach: {In: [a, b], As: V, Let: {Up: "${V | upper}"}, Where: !Ref "V != 'a'"}}
    D: {Type: T, ForEach: {Like: A, As: W}, Properties: {V: "${W}${Up}"}}
expect: {Resources: {BB: {Type: T, Properties: {V: b12B}}, AB: {Type: T, Condition: C}, DB: {Type: T, Properties: {V: bB}}}}
---
name: Like at an outer and an inner level
template:
  Resources:
    A: {Type: T, ForEach: {In: [a], As: X}}
    B: {Type: T, ForEach: {Count: 2, As: Y}}
    C: {Type: T, ForEach: {Like: A, ForEach: {Like: B}}, Properties: {V: [!Ref A, !Ref B, "${X}${Y}"]}}
expect:
  Resources: {AA: {Type: T}, B1: {Type: T}, B2: {Type: T}, CA1: {Type: T, Properties: {V: [!Ref AA, !Ref B1, a1]}}, CA2: {Type: T, Properties: {V: [!Ref AA, !Ref B2, a2]}}}
---
name: Like does not inherit LogicalId, Keep or BatchSize
template: {Resources: {A: {Type: T, ForEach: {Count: 2, LogicalId: "N${Each}", Keep: Old, BatchSize: 1}}, B: {Type: T, ForEach: {Like: A}}}}
expect: {Resources: {Old: {Type: T}, N2: {Type: T, DependsOn: [Old]}, B1: {Type: T}, B2: {Type: T}}}
---
name: Like of a mistyped name
template: {Resources: {Queue: {Type: T, Count: 1}, B: {Type: T, ForEach: {Like: Qeue}}}}
error:
  - 'Resources.B.ForEach.Like: Like needs'
  - 'Queue'
---
name: Like of a resource that is no loop
template: {Resources: {Plain: {Type: T}, B: {Type: T, ForEach: {Like: Plain}}}}
error: ['Resources.B.ForEach.Like: Like needs']
---
name: As cannot rename two levels
template: {Resources: {A: {Type: T, ForEach: {Count: 1, As: X, ForEach: {Count: 1, As: Y}}}, B: {Type: T, ForEach: {Like: A, As: Z}}}}
error: ['Resources.B.ForEach.Like: cannot rename']
---
name: Key and Defaults do not go with Like
template: {Resources: {A: {Type: T, Count: 1}, B: {Type: T, ForEach: {Like: A, Key: k}}, C: {Type: T, ForEach: {Like: A, Defaults: {F: 1}}}}}
error:
  - 'Resources.B.ForEach.Key: go with Like'
  - 'Resources.C.ForEach.Defaults: go with Like'
---
name: Start moves the items and not the positions
template:
  Parameters: {S: {Type: Number, Default: 0}}
  Resources:
    A: {Type: T, ForEach: {Count: 2, Start: !Ref S}, Properties: {V: [!Ref Each, !Ref Each::Index, !Ref Each::Number, !Ref Each::Total, !Ref Each::Key]}}
    B: {Type: T, Properties: {L: {ForEach: {Count: 3, Start: -1}, Yield: !Ref Each}}}
expect: {Resources: {A0: {Type: T, Properties: {V: [0, 0, 1, 2, "0"]}}, A1: {Type: T, Properties: {V: [1, 1, 2, 2, "1"]}}, B: {Type: T, Properties: {L: [-1, 0, 1]}}}}
---
name: Start needs Count and a whole number
template: {Resources: {A: {Type: T, ForEach: {In: [a], Start: 2}}, B: {Type: T, ForEach: {Count: 1, Start: x}}}}
error:
  - 'Resources.A.ForEach.Start: only with Count'
  - 'Resources.B.ForEach.Start: whole number, not "x"'
---
name: Key replaces the key that an item would have
template:
  Resources:
    A: {Type: T, ForEach: {Count: 1, Key: "${Each | pad 2}"}, Properties: {V: !Ref Each::Key}}
    B: {Type: T, ForEach: {In: {m: {Port: 80}}, Key: !Ref Each.Port}, Properties: {V: !Ref Each::Key}}
expect: {Resources: {A01: {Type: T, Properties: {V: "01"}}, B80: {Type: T, Properties: {V: "80"}}}}
---
name: a Key that is a list
template: {Resources: {A: {Type: T, ForEach: {In: [{F: [a]}], Key: !Ref Each.F}}}}
error: ['Resources.A.ForEach.Key (item 1): Text is needed']
---
name: Defaults fill top-level fields, of scalar items too
template:
  Resources:
    R:
      Type: T
      Properties:
        Scalars: {ForEach: {In: [a], Defaults: {Name: "${Each}-q"}}, Yield: [!Ref Each, !Ref Each.Name]}
        Records: {ForEach: {In: [{N: a, D: {X: 0}, S: false}, {N: b}], Defaults: {D: {X: 1, Y: 2}, S: !Ref Each.N}}, Yield: [!Ref Each.D, !Ref Each.S]}
        Whole: {ForEach: {In: [{N: a}], Defaults: {S: 1}}, Yield: !Ref Each}
expect: {Resources: {R: {Type: T, Properties: {Scalars: [[a, a-q]], Records: [[{X: 0}, false], [{X: 1, Y: 2}, b]], Whole: [{N: a, S: 1}]}}}}
---
name: Let in any order, seen by Key and Where
template:
  Parameters: {Base: {Type: Number, Default: 10}}
  Resources:
    R: {Type: T, ForEach: {Count: 2, Key: !Ref Label, Where: !Ref Port > 11, Let: {Label: "p${Port}", Port: !Ref Base + Each}}, Properties: {V: !Ref Port}}
expect: {Resources: {RP12: {Type: T, Properties: {V: 12}}}}
---
name: a Let value is evaluated if it is known now, and otherwise stays an intrinsic
template:
  Parameters: {N: {Type: Number, Default: 7}}
  Mappings: {M: {a: {F: found}}}
  Resources:
    Q: {Type: T}
    R: {Type: T, ForEach: {In: [a], Let: {X: !FindInMap [M, !Ref Each, F], Y: !GetAtt Q.Arn, Z: !Ref N}}, Properties: {V: [!Ref X, !Ref Y, !Ref Z, !Sub "${Y}/${X}"]}}
expect: {Resources: {Q: {Type: T}, RA: {Type: T, Properties: {V: [found, !GetAtt Q.Arn, 7, !Sub "${Q.Arn}/found"]}}}}
---
name: a Let value that is secret stays a reference
template:
  Parameters: {S: {Type: String, NoEcho: true, Default: hunter2}}
  Resources: {R: {Type: T, ForEach: {Count: 1, Let: {X: !Ref S}}, Properties: {V: !Ref X}}}
expect: {Resources: {R1: {Type: T, Properties: {V: !Ref S}}}}
never: [hunter2]
---
name: the body of a dropped item is not expanded
template: {Resources: {R: {Type: T, ForEach: {In: {a: {Use: false}, b: {Use: true, F: 1}}, Where: !Ref Each.Use}, Properties: {V: !Ref Each.F}}}}
expect: {Resources: {RB: {Type: T, Properties: {V: 1}}}}
---
name: an inner level is not run for a dropped item
template: {Resources: {R: {Type: T, ForEach: {In: {a: {Use: false}, b: {Use: true, N: 1}}, As: X, Where: !Ref X.Use, ForEach: {Count: !Ref X.N}}}}}
expect: {Resources: {RB1: {Type: T}}}
---
name: an inner level in the short form, with options that use both variables
template:
  Resources:
    R: {Type: T, ForEach: {In: [a, b], As: X, ForEach: [p, q], LogicalId: "${Each | upper}Of${X | upper}", Keep: {b: {p: Old}}, BatchSize: 3}}
expect: {Resources: {POfA: {Type: T}, QOfA: {Type: T}, Old: {Type: T}, QOfB: {Type: T, DependsOn: [POfA]}}}
---
name: LogicalId and Keep on outputs and conditions
template:
  Conditions: {C: {ForEach: {In: [a], LogicalId: "Is_${Each}&x"}, "Fn::Equals": [a, b]}}
  Resources: {R: {Type: T}}
  Outputs: {O: {ForEach: {Count: 2, Keep: O}, Value: v}}
expect: {Conditions: {Is_a&x: !Equals [a, b]}, Outputs: {O: {Value: v}, O2: {Value: v}}}
---
name: Keep with a name alone is for the first item, also through Like
template: {Resources: {A: {Type: T, ForEach: {Count: 2, Start: 5, Keep: A}}, B: {Type: T, ForEach: {Like: A, Keep: B}}, C: {Type: T, ForEach: {Count: 0, Keep: C}}}}
expect: {Resources: {A: {Type: T}, A6: {Type: T}, B: {Type: T}, B6: {Type: T}}}
---
name: Keep with a name alone does not move when Where drops the first item
template: {Resources: {A: {Type: T, ForEach: {Count: 2, Keep: A, Where: !Ref Each > 1}}}}
expect: {Resources: {A2: {Type: T}}}
---
name: Keep with a name alone needs Count
template: {Resources: {A: {Type: T, ForEach: {In: [a], Keep: A}}}}
error: ['Resources.A.ForEach.Keep: for each level']
---
name: Keep keys that may match another day are ignored
template:
  Parameters: {L: {Type: String, Default: a}}
  Resources:
    A: {Type: T, ForEach: {In: !Ref L, Keep: {gone: Old}}}
    B: {Type: T, ForEach: {Count: 2, Keep: {"2": Second, "9": Ninth}}}
    C: {Type: T, ForEach: {In: [a], Where: false, Keep: {a: Dropped}}}
expect: {Resources: {AA: {Type: T}, B1: {Type: T}, Second: {Type: T}}}
---
name: a Keep key that a literal list lacks
template: {Resources: {A: {Type: T, ForEach: {In: [a], Keep: {gone: Old}}}}}
error: ['Resources.A.ForEach.Keep.gone: matches no item']
---
name: a Keep key that an inner literal level lacks
template: {Resources: {A: {Type: T, ForEach: {In: [a], As: X, ForEach: [p], Keep: {a: {gone: Old}}}}}}
error: ['Resources.A.ForEach.Keep.a.gone: matches no item']
---
name: a Keep key under Count that is no number or is below Start
template: {Resources: {A: {Type: T, ForEach: {Count: 1, Keep: {first: Old}}}, B: {Type: T, ForEach: {Count: 1, Keep: {"0": Older}}}}}
error:
  - 'Resources.A.ForEach.Keep.first: matches no item'
  - 'Resources.B.ForEach.Keep.0: matches no item'
---
name: a Keep key that differs only in case and punctuation
template: {Parameters: {L: {Type: String, Default: us-east-1a}}, Resources: {A: {Type: T, ForEach: {In: !Ref L, Keep: {UsEast1a: Old}}}}}
error: ['Resources.A.ForEach.Keep.UsEast1a: matches no item']
---
name: Keep must be nested as the levels are
template: {Resources: {A: {Type: T, ForEach: {In: [a], As: X, ForEach: [p], Keep: {a: Old}}}, B: {Type: T, ForEach: {In: [a], Keep: {a: {p: Older}}}}}}
error:
  - 'Resources.A.ForEach.Keep.a: for each level'
  - 'Resources.B.ForEach.Keep.a: for each level'
---
name: BatchSize comes last in DependsOn and skips copies that are switched off
template:
  Conditions: {Y: !Equals [a, a], N: !Equals [a, b]}
  Resources:
    Q: {Type: T}
    R: {Type: T, ForEach: {In: {a: Y, b: N, c: Y}, BatchSize: 1}, Condition: "${Each}", DependsOn: Q}
expect:
  Resources:
    Q: {Type: T}
    RA: {Type: T, Condition: Y, DependsOn: Q}
    RB: {Type: T, Condition: N, DependsOn: Q}
    RC: {Type: T, Condition: Y, DependsOn: [Q, RA]}
---
name: BatchSize is at least one
template: {Resources: {A: {Type: T, ForEach: {Count: 2, BatchSize: 0}}}}
error: ['Resources.A.ForEach.BatchSize (copy A1): 1 or more']
---
name: BatchSize is for resources
template: {Resources: {R: {Type: T}}, Outputs: {O: {ForEach: {Count: 2, BatchSize: 1}, Value: v}}}
error: ['Outputs.O.ForEach.BatchSize: only for looped']
---
name: LogicalId and Keep are for named loops
template: {Resources: {R: {Type: T, Properties: {A: {ForEach: {Count: 1, LogicalId: X}, Yield: x}, B: {ForEach: {Count: 1, Keep: X}, Yield: x}}}}}
error:
  - 'Resources.R.Properties.A.ForEach.LogicalId: only for looped'
  - 'Resources.R.Properties.B.ForEach.Keep: only for looped'
---
name: they go on the outermost level
template: {Resources: {R: {Type: T, ForEach: {Count: 1, As: X, ForEach: {Count: 1, LogicalId: Y}}}}}
error: ['Resources.R.ForEach.ForEach.LogicalId: inner level']

name: OrderBy sorts digits by value, keeps ties as typed, and takes positions afterwards
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: "az10,,b,az2,B"}}
  Resources:
    R: {Type: T, ForEach: {In: !Ref Names, OrderBy: !Ref Each | lower, LogicalId: "R${Each::Number}"}, Properties: {V: "${Each} of ${Each::Total}"}}
expect:
  Resources:
    R1: {Type: T, Properties: {V: az2 of 4}}
    R2: {Type: T, Properties: {V: az10 of 4}}
    R3: {Type: T, Properties: {V: b of 4}}
    R4: {Type: T, Properties: {V: B of 4}}
---
name: OrderBy sees Defaults, the key and outer variables, and Like inherits the order
template:
  Resources:
    A:
      Type: T
      ForEach: {In: [{Name: x, Rank: 9}, {Name: y}], Key: !Ref Each.Name, Defaults: {Rank: 5, At: !Ref Each::Index}, OrderBy: !Ref Each.Rank}
    B: {Type: T, ForEach: {Like: A}, Properties: {At: !Ref Each.At}}
    C: {Type: T, ForEach: {In: [z-1, a-2], Key: !Ref Each | last 1, OrderBy: !Ref Each::Key}}
    D: {Type: T, ForEach: {In: [2], As: N, ForEach: {Count: 3, OrderBy: !Ref Each % N}}}
expect:
  Resources:
    AY: {Type: T}
    AX: {Type: T}
    BY: {Type: T, Properties: {At: 0}}
    BX: {Type: T, Properties: {At: 1}}
    C1: {Type: T}
    C2: {Type: T}
    D2x2: {Type: T}
    D2x1: {Type: T}
    D2x3: {Type: T}
---
name: a kept name stays with the first number, whatever the order
template:
  Resources: {R: {Type: T, ForEach: {Count: 3, OrderBy: !Ref 100 - Each, Keep: Main}}}
expect:
  Resources: {R3: {Type: T}, R2: {Type: T}, Main: {Type: T}}
---
name: OrderBy sees no position and no Let
template:
  Resources:
    A: {Type: T, ForEach: {In: [a], OrderBy: !Ref Each::Index}}
    B: {Type: T, ForEach: {In: [a], OrderBy: {"Each::Cycle": [1, 2]}}}
    C: {Type: T, ForEach: {In: [a], Let: {N: 1}, OrderBy: !Ref N}}
    D: {Type: T, ForEach: {In: [a], Defaults: {At: !Ref Each::Number}, OrderBy: !Ref Each.At}}
error:
  - 'Resources.A.ForEach.OrderBy: is not known'
  - 'Resources.B.ForEach.OrderBy: is not known'
  - 'Resources.C.ForEach.OrderBy: level''s Let'
  - 'Resources.D.ForEach.Defaults.At (item "a"): is not known'
---
name: what OrderBy cannot sort by
template:
  Resources:
    C: {Type: T, ForEach: {In: {a: {N: 1}}, OrderBy: !Ref Each}}
    D: {Type: T, ForEach: {In: {a: {N: 1}}, OrderBy: Each.N}}
error:
  - 'Resources.C.ForEach.OrderBy (item "a"): Text is needed'
  - 'Resources.D.ForEach.OrderBy: the word Each.N'
---
name: Distinct keeps the first that Where leaves, and moves no position
template:
  Resources:
    R:
      Type: T
      ForEach: {In: [{K: a, Use: false}, {K: a, Use: true}, {K: a, Use: true}, {K: b, Use: true}], Key: !Ref Each.K, Where: !Ref Each.Use, Distinct: true}
      Properties: {At: "${Each::Index}/${Each::Total}"}
    S: {Type: T, ForEach: {Like: R}}
expect:
  Resources: {RA: {Type: T, Properties: {At: 1/4}}, RB: {Type: T, Properties: {At: 3/4}}, SA: {Type: T}, SB: {Type: T}}
---
name: Distinct works on list items, within each outer item, and can be switched off
template:
  Parameters: {Once: {Type: String, Default: "false"}}
  Resources:
    R:
      Type: T
      Properties:
        A: {ForEach: {Count: 2, As: N, ForEach: {In: [x, y, x], Distinct: true}}, Yield: "${N}${Each}"}
        B: {ForEach: {In: [x, x], Distinct: !Ref Once}, Yield: !Ref Each}
expect:
  Resources: {R: {Type: T, Properties: {A: [1x, 1y, 2x, 2y], B: [x, x]}}}
---
name: Distinct needs keys and a truth value
template:
  Resources:
    A: {Type: T, Properties: {V: {ForEach: {In: [{N: 1}], Distinct: true}, Yield: 1}}}
    B: {Type: T, ForEach: {In: [a], Distinct: 1}}
error:
  - 'Resources.A.Properties.V.ForEach.Distinct (item 1): no key of its'
  - 'Resources.B.ForEach.Distinct: A condition is needed'
---
name: Chunk comes after OrderBy, drops blanks, and Key and Where see the chunks
template:
  Parameters: {Paths: {Type: CommaDelimitedList, Default: "e,,d,c,b,a"}, Size: {Type: Number, Default: 2}}
  Resources:
    R:
      Type: T
      ForEach: {In: !Ref Paths, OrderBy: !Ref Each, Chunk: !Ref Size, Key: "${Each::Key}-${Each.0}", Where: !Ref (Each | length) == Size}
      Properties: {V: [first, !Ref Each], Of: !Ref Each::Total}
    S: {Type: T, ForEach: {Like: R}, Properties: {R: !Ref R, V: !Join [",", !Ref Each]}}
expect:
  Resources:
    R1A: {Type: T, Properties: {V: [first, a, b], Of: 3}}
    R2C: {Type: T, Properties: {V: [first, c, d], Of: 3}}
    S1A: {Type: T, Properties: {R: !Ref R1A, V: !Join [",", [a, b]]}}
    S2C: {Type: T, Properties: {R: !Ref R2C, V: !Join [",", [c, d]]}}
---
name: the records in a chunk have their Defaults, and no items give no chunk
template:
  Resources:
    R:
      Type: T
      ForEach: {In: [{N: 1}, "", !Ref "AWS::NoValue", {N: 2, Port: 443}], Defaults: {Port: 80}, Chunk: 5}
      Properties: {Ports: {ForEach: {In: !Ref Each, As: Rule}, Yield: !Ref Rule.Port}}
    S: {Type: T, ForEach: {In: [], Chunk: 5}}
expect:
  Resources: {R1: {Type: T, Properties: {Ports: [80, 443]}}}
---
name: loops pair only if their keys mean the same items
template:
  Resources:
    A: {Type: T, ForEach: {In: [1, 2, 3], Chunk: 2}}
    B: {Type: T, ForEach: {In: [1, 2, 3], Chunk: 3}, Properties: {V: !Ref A}}
    C: {Type: T, ForEach: {In: [b, a], Key: !Ref Each::Number}}
    D: {Type: T, ForEach: {In: [b, a], Key: !Ref Each::Number, OrderBy: !Ref Each}, Properties: {V: !Ref C}}
error: ['Resources.B.Properties.V: A has many copies', 'Resources.D.Properties.V: C has many copies']
---
name: an order alone does not keep loops from pairing
template:
  Resources:
    A: {Type: T, ForEach: [b, a]}
    B: {Type: T, ForEach: {In: [b, a], OrderBy: !Ref Each}, Properties: {V: !Ref A}}
expect:
  Resources: {AB: {Type: T}, AA: {Type: T}, BA: {Type: T, Properties: {V: !Ref AA}}, BB: {Type: T, Properties: {V: !Ref AB}}}
---
name: where the three do not go
template:
  Resources:
    A: {Type: T, ForEach: [a]}
    B: {Type: T, ForEach: {Like: A, OrderBy: !Ref Each, Distinct: true, Chunk: 2}}
    C: {Type: T, ForEach: {Count: 4, Chunk: 2}}
    D: {Type: T, ForEach: {In: [a], Chunk: 0}}
    E: {Type: T, ForEach: [a], Chunk: 2}
error:
  - 'Resources.B.ForEach.OrderBy: go with Like'
  - 'Resources.B.ForEach.Distinct: go with Like'
  - 'Resources.B.ForEach.Chunk: go with Like'
  - 'Resources.C.ForEach.Chunk: only with In'
  - 'Resources.D.ForEach.Chunk: 1 or more'
  - 'Resources.E.Chunk: beside the loop'
---
name: numbers can be chunked as the error shows, and a list item may have a property called OrderBy
template:
  Resources:
    R: {Type: T, Properties: {V: [{ForEach: {In: [{ForEach: {Count: 3, As: N}, Yield: !Ref N}], Chunk: 2}, OrderBy: !Ref Each}]}}
expect:
  Resources: {R: {Type: T, Properties: {V: [{OrderBy: [1, 2]}, {OrderBy: [3]}]}}}
---
name: NoValue as BatchSize makes no batches
template:
  Resources: {R: {Type: T, ForEach: {Count: 2, BatchSize: !Ref "AWS::NoValue"}}}
expect:
  Resources: {R1: {Type: T}, R2: {Type: T}}
---
name: an order, or a key beside Distinct, that is the same for every item
template:
  Resources:
    A: {Type: T, ForEach: {In: [{Name: b}, {Name: c}], Key: Name, Distinct: true}}
    B: {Type: T, ForEach: {In: [b, a], OrderBy: desc}}
error:
  - 'Resources.A.ForEach.Key: same for every item'
  - 'Resources.B.ForEach.OrderBy: same for every item'

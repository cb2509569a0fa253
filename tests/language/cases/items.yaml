name: counts written as text or with a zero fraction
template: {Resources: {A: {Type: T, Count: "1"}, B: {Type: T, Count: " 2 "}, C: {Type: T, Count: 1.0}, D: {Type: T, Count: "1.0"}, E: {Type: T, Count: 0}}}
expect: {Resources: {A1: {Type: T}, B1: {Type: T}, B2: {Type: T}, C1: {Type: T}, D1: {Type: T}}}
---
name: a boolean or a word is no count
template: {Resources: {A: {Type: T, Count: true}, B: {Type: T, Count: three}}}
error:
  - 'Resources.A.Count: whole number, not true'
  - 'Resources.B.Count: whole number, not "three"'
---
name: nothing or a blank is no count
template: {Resources: {A: {Type: T, Count: null}, B: {Type: T, Count: ""}, C: {Type: T}}}
error:
  - 'Resources.A.Count: whole number, not null'
  - 'Resources.B.Count: whole number, not ""'
---
name: Python's other ways to write a number are no count
template: {Resources: {A: {Type: T, Count: "1_0"}, B: {Type: T, Count: "٣"}, C: {Type: T, Count: "1e1"}}}
error:
  - 'Resources.A.Count: whole number, not "1_0"'
  - 'Resources.B.Count: whole number, not "٣"'
  - 'Resources.C.Count: whole number, not "1e1"'
---
name: a list parameter is no count
template: {Parameters: {L: {Type: CommaDelimitedList, Default: "3"}}, Resources: {A: {Type: T, Count: !Ref L}}}
error:
  - 'Resources.A.Count: needs a number'
  - 'ForEach'
---
name: a bad count names its parameter
template: {Parameters: {Fleet: {Type: String, Default: many}}, Resources: {A: {Type: T, ForEach: {Count: !Ref Fleet}}}}
error:
  - 'Resources.A.ForEach.Count: whole number, not "many"'
  - 'Resources.A.ForEach.Count: from parameter Fleet'
---
name: a number has at most 30 digits
template: {Resources: {A: {Type: T, ForEach: {Count: 1, Start: "1000000000000000000000000000000"}}}}
error: ['Resources.A.ForEach.Start: 30 digits']
---
name: list elements are taken as written
template:
  Parameters: {P: {Type: String, Default: value}}
  Resources: {R: {Type: T, ForEach: [true, 80, "1.5", " a,b ", !Ref P], Properties: {V: !Ref Each, K: !Ref Each::Key}}}
expect:
  Resources:
    RTrue: {Type: T, Properties: {V: true, K: "true"}}
    R80: {Type: T, Properties: {V: 80, K: "80"}}
    R1x5: {Type: T, Properties: {V: "1.5", K: "1.5"}}
    RAB: {Type: T, Properties: {V: " a,b ", K: " a,b "}}
    RP: {Type: T, Properties: {V: !Ref P, K: P}}
---
name: an unquoted fraction is no key
template: {Resources: {R: {Type: T, ForEach: [1.10]}}}
error: ['Resources.R.ForEach (item 1.1): is a fraction']
---
name: records and other intrinsics need Key in a named loop
template: {Resources: {R: {Type: T, ForEach: [{Name: a}]}, S: {Type: T, ForEach: [!ImportValue x]}}}
error:
  - 'Resources.R.ForEach (item 1): no key of its'
  - 'Resources.S.ForEach (item 1): no key of its'
  - 'Key'
---
name: equal keys in a named loop
template: {Resources: {R: {Type: T, ForEach: [80, "80"]}}}
error: ['Resources.R.ForEach (item "80"): Two items']
---
name: equal keys are an error even if the names differ
template: {Resources: {R: {Type: T, ForEach: {In: [twin, twin], LogicalId: "R${Each::Number}"}}}}
error: ['Resources.R.ForEach (item "twin"): Two items']
---
name: keys need only differ after Where
template: {Resources: {R: {Type: T, ForEach: {In: [{N: a, Use: false}, {N: a, Use: true}], Key: !Ref Each.N, Where: !Ref Each.Use}}}}
expect: {Resources: {RA: {Type: T}}}
---
name: other loops keep repeats and need no keys
template: {Resources: {R: {Type: T, Properties: {L: {ForEach: [a, a, 1.5, {F: 1}, !ImportValue x], Yield: !Ref Each}}}}}
expect: {Resources: {R: {Type: T, Properties: {L: [a, a, 1.5, {F: 1}, !ImportValue x]}}}}
---
name: the key of an item that has none
template: {Resources: {R: {Type: T, Properties: {L: {ForEach: [{F: 1}], Yield: !Ref Each::Key}}}}}
error:
  - 'Resources.R.Properties.L.Yield (item 1): no key of its'
  - 'Key'
---
name: mappings are sorted by key
template:
  Mappings: {M: {Top: {b: 1, a: 2}}}
  Resources:
    R:
      Type: T
      Properties:
        Literal: {ForEach: {In: {az10: x, az2: x, b: x, B: x, az02: x, "10": x, "9": x}}, Yield: !Ref Each::Key}
        Second: {ForEach: !FindInMap [M, Top], Yield: "${Each::Key}=${Each}"}
        Field: {ForEach: [{F: {y: 1, x: 2}}], Yield: {ForEach: {In: !Ref Each.F, As: V}, Yield: "${V::Key}=${V}"}}
expect: {Resources: {R: {Type: T, Properties: {Literal: ["9", "10", B, az02, az2, az10, b], Second: [a=2, b=1], Field: [x=2, y=1]}}}}
---
name: text is split and trimmed, and blanks are skipped without moving the others
template:
  Parameters: {L: {Type: CommaDelimitedList, Default: "a,,b,,"}, Blank: {Type: CommaDelimitedList, Default: ""}, N: {Type: List<Number>, Default: "1,2"}}
  Resources:
    R:
      Type: T
      Properties:
        Text: {ForEach: " a , ,b, ,", Yield: "${Each}${Each::Index}/${Each::Total}"}
        List: {ForEach: !Ref L, Yield: "${Each}${Each::Index}/${Each::Total}"}
        Split: {ForEach: !Split [";", "a,b; c;"], Yield: "${Each}/${Each::Total}"}
        Numbers: {ForEach: !Ref N, Yield: "p${Each}"}
        None: [{ForEach: "", Yield: x}, {ForEach: !Ref Blank, Yield: x}, {ForEach: !Split [",", ""], Yield: x}]
expect: {Resources: {R: {Type: T, Properties: {Text: [a0/3, b2/3], List: [a0/3, b2/3], Split: ["a,b/2", c/2], Numbers: [p1, p2], None: []}}}}
---
name: ForEach over a number
template: {Resources: {R: {Type: T, ForEach: 3}}}
error:
  - 'Resources.R.ForEach: needs a list'
  - 'Count'
---
name: ForEach over a Number parameter
template: {Parameters: {N: {Type: Number, Default: 3}}, Resources: {R: {Type: T, ForEach: {In: !Ref N}}}}
error:
  - 'Resources.R.ForEach.In: needs a list'
  - 'Resources.R.ForEach.In: from parameter N'
  - 'Count'
---
name: ForEach over nothing
template: {Resources: {R: {Type: T, ForEach: null}, S: {Type: T}}}
error: ['Resources.R.ForEach: needs a list']
---
name: literal items and Defaults are treated like a body
template:
  Parameters: {P: {Type: String, Default: p}}
  Resources:
    W: {Type: T, Count: 1}
    R:
      Type: T
      Count: 1
      Properties:
        Items: {ForEach: {In: ["n${Each}", !GetAtt W.Arn, !Ref W(*), !Sub "${P}", "${P}"], As: V}, Yield: !Ref V}
        Defaults: {ForEach: {In: [a], As: V, Defaults: {F: !Sub "${P}-${Each}-${V}", G: !Ref W(1)}}, Yield: [!Ref V.F, !Ref V.G]}
expect:
  Resources:
    W1: {Type: T}
    R1: {Type: T, Properties: {Items: [n1, !GetAtt W1.Arn, !Ref W1, !Sub "${P}", "${P}"], Defaults: [[!Sub "${P}-1-a", !Ref W1]]}}
---
name: a literal item is evaluated when the shape needs it
template:
  Parameters: {P: {Type: String, Default: "true"}}
  Resources: {R: {Type: T, ForEach: {In: {a: {Use: !Ref P}}, Where: !Ref Each.Use}, Properties: {V: !Ref Each.Use}}}
expect: {Resources: {RA: {Type: T, Properties: {V: !Ref P}}}}
---
name: a literal mapping needs In
template: {Resources: {R: {Type: T, ForEach: {small: 1, large: 2}}}}
error:
  - 'Resources.R.ForEach.small: no option small'
  - 'In'
---
name: the long form has one source
template: {Resources: {R: {Type: T, ForEach: {In: [a], Count: 1}}, S: {Type: T, ForEach: {As: V}}}}
error:
  - 'Resources.R.ForEach: exactly one'
  - 'Resources.S.ForEach: exactly one'
---
name: a forgotten Ref to a parameter
template: {Parameters: {Names: {Type: CommaDelimitedList, Default: "a,b"}}, Resources: {R: {Type: T, ForEach: Names}, S: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": Names}}}}}
error:
  - 'Resources.R.ForEach: the word Names'
  - 'Resources.S.Properties.V.Each::Cycle: the word Names'
  - '!Ref Names'
---
name: a forgotten Ref to a variable
template: {Resources: {R: {Type: T, ForEach: {In: [{Name: a}], Key: Each.Name}}, S: {Type: T, ForEach: {In: {k: [a]}, As: X, ForEach: {In: X}}}}}
error:
  - 'Resources.R.ForEach.Key: the word Each.Name'
  - 'Resources.S.ForEach.ForEach.In: the word X'
  - '!Ref Each.Name'
  - '!Ref X'
---
name: a list may hold a parameter's name as text
template: {Parameters: {Names: {Type: String}}, Resources: {R: {Type: T, ForEach: [Names]}}}
expect: {Resources: {RNames: {Type: T}}}

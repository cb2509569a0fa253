name: an x parts two keys only between digits
template: {Resources: {C: {Type: T, ForEach: {In: [1, 11, a1-, b], As: X, ForEach: [-1, z]}}}}
expect: {Resources: {C1x1: {Type: T}, C1Z: {Type: T}, C11x1: {Type: T}, C11Z: {Type: T}, CA1x1: {Type: T}, CA1Z: {Type: T}, CB1: {Type: T}, CBZ: {Type: T}}}
---
name: no x follows the loop's own name
template: {Resources: {Ec2: {Type: T, Count: 1}}}
expect: {Resources: {Ec21: {Type: T}}}
---
name: copies of two loops with one name
template: {Resources: {Web: {Type: T, ForEach: [app-one]}, WebApp: {Type: T, ForEach: [one]}}}
error:
  - 'Resources.WebApp: would be named "WebAppOne"'
  - 'Resources.WebApp: copy of Web with'
---
name: a copy with the name of an earlier resource
template: {Resources: {Web1: {Type: T}, Web: {Type: T, Count: 1}}}
error:
  - 'Resources.Web: would be named "Web1"'
  - 'Resources.Web: as Resources.Web1'
---
name: a copy with the name of a parameter
template: {Parameters: {Web1: {Type: String}}, Resources: {Web: {Type: T, Count: 1}}}
error:
  - 'Resources.Web: would be named "Web1"'
  - 'Resources.Web: as Parameters.Web1'
---
name: an output or a condition with the name of another
template: {Conditions: {C: {Count: 1, "Fn::Equals": [a, a]}, C1: !Equals [a, a]}, Resources: {R: {Type: T}}, Outputs: {O: {Count: 1, Value: v}, O1: {Value: v}}}
error:
  - 'Conditions.C: would be named "C1"'
  - 'Conditions.C: as Conditions.C1'
  - 'Outputs.O: would be named "O1"'
  - 'Outputs.O: as Outputs.O1'
---
name: other sections may use the same names
template: {Parameters: {O1: {Type: String}}, Resources: {W: {Type: T, Count: 1}}, Outputs: {W: {Count: 1, Value: !Ref W}, O: {Count: 1, Value: v}}}
expect: {Resources: {W1: {Type: T}}, Outputs: {W1: {Value: !Ref W1}, O1: {Value: v}}}
---
name: a pattern that gives two copies one name
template: {Resources: {R: {Type: T, ForEach: {In: [left, right], LogicalId: Same}}}}
error:
  - 'Resources.R: would be named "Same"'
  - 'Resources.R: copy of R with'
---
name: a kept name that another copy has
template: {Resources: {R: {Type: T, ForEach: {Count: 2, Keep: R2}}}}
error:
  - 'Resources.R: would be named "R2"'
  - 'Resources.R: copy of R with'
---
name: a name holds only ASCII letters and digits
template: {Resources: {A: {Type: T, ForEach: {In: [a-b], LogicalId: "A${Each}"}}, B: {Type: T, ForEach: {Count: 1, Keep: B_x}}, C: {Type: T, ForEach: {Count: 1, Keep: Bé}}}}
error:
  - 'Resources.A: is not a logical ID'
  - 'Resources.B: is not a logical ID'
  - 'Resources.C: is not a logical ID'
---
name: a name is not empty
template: {Resources: {A: {Type: T, ForEach: {In: ["-"], LogicalId: "${Each | alnum}"}}}}
error: ['Resources.A: is not a logical ID']
---
name: a name has at most 255 characters
template: {Resources: {A: {Type: T, ForEach: {Count: 1, LogicalId: "A${Each | pad 255}"}}}}
error:
  - 'Resources.A: is not a logical ID'
  - '255'
---
name: no name hangs on a fraction's spelling
template:
  Parameters: {J: {Type: String, Default: '[{"V": 3.10}]'}}
  Resources:
    A: {Type: T, ForEach: {In: !Ref J | json, Key: "py${Each.V}"}}
    B: {Type: T, ForEach: {In: !Ref J | json, Let: {S: !Ref Each.V | alnum}, Key: !Ref S}}
    C: {Type: T, ForEach: {In: {a: 0.00001}, LogicalId: !Join ["", [C, !Ref Each]]}}
    D: {Type: T, ForEach: {In: !Ref J | json, Key: !Sub "py${Each.V}"}}
error:
  - 'Resources.A.ForEach.Key: fraction 3.10'
  - 'Resources.B.ForEach.Let.S: fraction 3.10'
  - 'Resources.C.ForEach.LogicalId.Fn::Join.1.1: fraction 0.00001'
  - 'Resources.D.ForEach.Key: fraction 3.10'
---
name: nor on whether fractions sort as numbers or as versions
template:
  Resources:
    A: {Type: T, ForEach: {In: ["1.9", "1.10"], OrderBy: !Ref Each}}
    B: {Type: T, ForEach: {Like: A, LogicalId: "B${Each::Number}"}}
    C: {Type: T, ForEach: {In: ["1.9", "1.10"], OrderBy: !Ref Each, Chunk: 1}}
error: ['Resources.B.ForEach.LogicalId: as versions', 'Resources.C.ForEach.Chunk: as versions']
---
name: a fraction's spelling and order are free where they name nothing
template:
  Parameters: {J: {Type: String, Default: '{"a": 3.9, "b": 3.10}'}}
  Resources:
    A: {Type: T, ForEach: {In: !Ref J | json, OrderBy: !Ref Each, Let: {R: "py${Each}"}, Where: !Ref Each != '2.70'}, Properties: {V: "${R} ${Each::Number}"}}
expect:
  Resources:
    AB: {Type: T, Properties: {V: py3.10 1}}
    AA: {Type: T, Properties: {V: py3.9 2}}

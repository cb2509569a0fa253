name: first and last count characters, and take what there is
template:
  Resources:
    R: {Type: T, ForEach: {In: [Zürich-west], Key: a}, Properties: {V: ["${Each | first 3}", "${Each | last 4}", "${Each | last 0}", "${Each | first 99}", "${Each | last 99}", "${Each | first 6 | last 2}"]}}
expect:
  Resources: {RA: {Type: T, Properties: {V: [Zür, west, "", Zürich-west, Zürich-west, ch]}}}
---
name: replace is literal, and replaces every one
template:
  Resources:
    R: {Type: T, ForEach: {In: [a.b.c|d], Key: a}, Properties: {V: ["${Each | replace '.' ''}", '${Each | replace ''.'' ''\1''}', "${Each | replace '|' '$'}"]}}
expect:
  Resources: {RA: {Type: T, Properties: {V: [abc|d, 'a\1b\1c|d', a.b.c$d]}}}
---
name: an argument may be a variable, a field, a parameter or in parentheses
template:
  Parameters: {Width: {Type: Number, Default: 3}, Mark: {Type: String, Default: "-"}}
  Resources:
    R:
      Type: T
      ForEach: {In: [{Name: a-b-c, Most: 2}], Key: a, Let: {Dot: .}}
      Properties:
        V: [!Ref Each.Name | first Each.Most, !Ref Each.Most | pad Width, !Ref Each.Name | replace Mark Dot, !Ref Each.Name | last (Width - 2), !Ref "'x-y' | replace Mark Each.Most"]
expect:
  Resources: {RA: {Type: T, Properties: {V: [a-, "002", a.b.c, c, x2y]}}}
---
name: tests on text give booleans
template:
  Resources:
    R: {Type: T, ForEach: [ext-pay], Properties: {V: [!Ref Each | startswith 'ext', !Ref Each | endswith 'ext', !Ref Each | contains 't-p', !Ref Each | contains 'T'], S: "${Each | endswith 'pay'}"}}
expect:
  Resources: {RExtPay: {Type: T, Properties: {V: [true, false, true, false], S: "true"}}}
---
name: contains on a list looks for a whole item
template:
  Parameters: {Names: {Type: CommaDelimitedList, Default: "mailer, scan"}}
  Resources:
    R: {Type: T, ForEach: {In: [mail, scan], Where: !Ref Names | contains Each}}
    S: {Type: T, ForEach: {In: {a: {Ports: [80, 443]}, b: {Ports: [8080]}}, Where: !Ref Each.Ports | contains 80}}
expect:
  Resources: {RScan: {Type: T}, SA: {Type: T}}
---
name: has is false for a scalar, and true for a default
template:
  Resources:
    R: {Type: T, ForEach: {In: {a: plain, b: {Retry: null}, c: {Other: 1}}, Where: !Ref Each | has 'Retry'}}
    S: {Type: T, ForEach: {In: {c: {Other: 1}}, Defaults: {Retry: 1}, Where: !Ref Each | has 'Retry'}}
expect:
  Resources: {RB: {Type: T}, SC: {Type: T}}
---
name: length counts what ForEach would make
template:
  Parameters:
    Blank: {Type: CommaDelimitedList, Default: ""}
    Gaps: {Type: CommaDelimitedList, Default: "a,,b,"}
    Text: {Type: String, Default: "ab, cd"}
  Resources:
    R:
      Type: T
      ForEach: {In: {a: {List: [x, "", y], Map: {k: 1}}}}
      Properties: {V: [!Ref Blank | length, !Ref Gaps | length, !Ref Text | length, !Ref Each.List | length, !Ref Each.Map | length]}
    Page: {Type: T, Count: !Ref ((Gaps | length) + 4) / 5}
expect:
  Resources: {RA: {Type: T, Properties: {V: [0, 2, 2, 3, 1]}}, Page1: {Type: T}}
---
name: host counts from both ends, in IPv4 and IPv6
template:
  Resources:
    R: {Type: T, ForEach: {In: {a: 10.0.0.77/24, b: "2001:db8::/64"}}, Properties: {V: ["${Each | host 0}", "${Each | host 255}", "${Each | host -1}", "${Each | host -256}"]}}
expect:
  Resources:
    RA: {Type: T, Properties: {V: [10.0.0.0, 10.0.0.255, 10.0.0.255, 10.0.0.0]}}
    RB: {Type: T, Properties: {V: ["2001:db8::", "2001:db8::ff", "2001:db8::ffff:ffff:ffff:ffff", "2001:db8::ffff:ffff:ffff:ff00"]}}
---
name: a host outside the range, and a range that is none
template:
  Resources:
    R: {Type: T, ForEach: [10.0.0.0/24], Properties: {A: "${Each | host 256}", B: "${Each | host -257}", C: "${Each | first 3 | host 1}"}}
error:
  - 'Properties.A (copy R10x0x0x0x24): no host 256'
  - 'Properties.B (copy R10x0x0x0x24): no host -257'
  - 'Properties.C (copy R10x0x0x0x24): not a CIDR block'
---
name: wrong arguments show with no copies
template:
  Resources:
    Plain: {Type: T}
    R: {Type: T, Count: 0, Properties: {A: !Ref Each | bucket 0, B: !Ref Each | first -1, C: !Ref Each | replace 'a', D: !Ref Each | hash 3, E: !Ref Each | last 'x', F: !Ref Each | first 1 2}}
error:
  - 'Properties.A: 1 or more'
  - 'Properties.B: 0 or more'
  - 'Properties.C: needs a text'
  - 'Properties.D: takes no argument'
  - 'Properties.E: whole number'
  - 'Properties.F: needs a length'
---
name: a filter on a value of the wrong kind
template:
  Resources:
    R:
      Type: T
      ForEach: {In: {a: {List: [x], N: 3}}}
      Properties: {A: !Ref Each.List | first 1, B: !Ref Each | contains 'N', C: !Ref Each.List | has 'x', D: !Ref Each.N | length, E: !Ref Each.N | replace '' 'x'}
error:
  - 'Properties.A (copy RA): Text is needed'
  - 'Properties.B (copy RA): needs text'
  - 'Properties.B (copy RA): | has'
  - 'Properties.C (copy RA): needs a record'
  - 'Properties.D (copy RA): needs a list'
  - 'Properties.E (copy RA): nothing to look for'
---
name: an operator after a filter is shown the parentheses
template:
  Resources: {R: {Type: T, ForEach: {In: [a], Where: !Ref Each | lower == 'a'}}}
error: ['Resources.R.ForEach.Where: The expression', '== is unexpected', "(Each | lower) == 'a'"]
---
name: other tools' filters stay as the first release left them
template:
  Resources:
    R: {Type: T, ForEach: {In: [a], As: Item}, Properties: {V: "${items | length} ${body | json} ${name | replace 'a' 'b'} ${HOME | sed Item} ${x | lower y} ${Item}"}}
expect:
  Resources: {RA: {Type: T, Properties: {V: "${items | length} ${body | json} ${name | replace 'a' 'b'} ${HOME | sed Item} ${x | lower y} a"}}}
---
name: but a mistyped variable before any filter is an error that shows the escape
template:
  Resources: {R: {Type: T, ForEach: {In: [a], As: Tier}, Properties: {V: "${Teir | hash}"}}}
error:
  - 'Properties.V: parameter named Teir'
  - 'Properties.V: Did you mean Tier'
  - '${!Teir | hash}'
---
name: JSON gives records, mappings and types, and is never scanned
template:
  Parameters:
    Jobs: {Type: String, Default: '{"b": {"N": 2, "On": false}, "a": {"N": 1.5, "On": true, "Ref": "${Each}"}}'}
  Resources:
    R: {Type: T, ForEach: !Ref Jobs | json, Properties: {All: !Ref Each, N: !Ref Each.N}}
expect:
  Resources:
    RA: {Type: T, Properties: {All: {N: 1.5, "On": true, Ref: "${Each}"}, N: 1.5}}
    RB: {Type: T, Properties: {All: {N: 2, "On": false}, N: 2}}
---
name: JSON items keep their commas, and an empty list makes no copy
template:
  Parameters: {Some: {Type: String, Default: '["a,b"]'}, None: {Type: String, Default: "[]"}}
  Resources:
    R: {Type: T, ForEach: !Ref Some | json, Properties: {V: !Ref Each}}
    S: {Type: T, ForEach: !Ref None | json}
expect:
  Resources: {RAB: {Type: T, Properties: {V: "a,b"}}}
---
name: bad JSON names the parameter and the position, and quotes nothing
template:
  Parameters: {Jobs: {Type: String}, Blank: {Type: String, Default: ""}}
  Resources:
    R: {Type: T, ForEach: !Ref Jobs | json}
    S: {Type: T, Properties: {V: !Ref Blank | json}}
parameters: {Jobs: '["swordfish" "b"]'}
error:
  - 'Resources.R.ForEach: not JSON'
  - 'Resources.R.ForEach: line 1, column 14'
  - 'Resources.R.ForEach: from parameter Jobs'
  - 'Resources.S.Properties.V: not JSON'
  - 'Resources.S.Properties.V: line 1, column 1'
  - 'Resources.S.Properties.V: from parameter Blank'
never: [swordfish]
---
name: JSON cannot smuggle in a function or a loop
template:
  Parameters:
    A: {Type: String, Default: '[{"V": {"Ref": "Secret"}}]'}
    B: {Type: String, Default: '{"x": 1, "Fn::Transform": {"Name": "AWS::Include"}}'}
    C: {Type: String, Default: '[{"ForEach": [1], "Yield": 2}]'}
    D: {Type: String, Default: '{"Condition": "IsProd"}'}
  Resources:
    R: {Type: T, Properties: {A: !Ref A | json, B: !Ref B | json, C: !Ref C | json, D: !Ref D | json}}
error:
  - 'Properties.A: the key "Ref"'
  - 'Properties.A: from parameter A'
  - 'Properties.B: the key "Fn::Transform"'
  - 'Properties.C: the key "ForEach"'
  - 'Properties.D: the key "Condition"'
---
name: JSON that a template could not hold
template:
  Parameters:
    A: {Type: String, Default: '{"a": 1, "a": 2}'}
    B: {Type: String, Default: '[NaN]'}
    C: {Type: String, Default: '[1e999]'}
    D: {Type: CommaDelimitedList, Default: '["a","b"]'}
  Resources:
    R: {Type: T, Properties: {A: !Ref A | json, B: !Ref B | json, C: !Ref C | json, D: !Ref D | json}}
error:
  - 'Properties.A: the key "a"'
  - 'Properties.B: not finite'
  - 'Properties.C: not finite'
  - 'Properties.D: needs text'
  - 'Properties.D: must be a String'
---
name: a secret is not read as JSON
template:
  Parameters: {Jobs: {Type: String, NoEcho: true}}
  Resources: {R: {Type: T, ForEach: !Ref Jobs | json}}
parameters: {Jobs: '["swordfish"]'}
error: ['Resources.R.ForEach: Parameter Jobs is NoEcho']
never: [swordfish]

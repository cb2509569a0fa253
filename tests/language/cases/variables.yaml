name: fields, elements and types
template:
  Resources:
    R:
      Type: T
      ForEach: {In: {k: {Size: 8, Disk: {Size: 20}, Ports: [80, 443], max-size: 3, Use: true, Half: 0.5, Id: !ImportValue x}}}
      Properties:
        V: [!Ref Each.Disk.Size, !Ref Each.Ports.1, !Ref Each.max-size, !Ref Each.Size - 1, !Ref Each.Use, !Ref Each.Half, !Ref Each.Disk, !Ref Each.Id]
        G: [!GetAtt Each.Size, {"Fn::GetAtt": Each.Disk.Size}, !GetAtt [Each, Disk.Size]]
        S: ["${Each.Size}", "${Each.Use}", "${Each::LogicalId}", "${ Each::Key }"]
expect: {Resources: {RK: {Type: T, Properties: {V: [20, 443, 3, 7, true, 0.5, {Size: 20}, !ImportValue x], G: [8, 20, 20], S: ["8", "true", RK, k]}}}}
---
name: a missing field lists those present
template: {Resources: {R: {Type: T, ForEach: {In: {k: {Size: 1, Zone: z}}}, Properties: {V: !Ref Each.Size-1}}}}
error:
  - 'Resources.R.Properties.V (copy RK): no field Size-1'
  - 'Zone'
---
name: a missing element, and a field of text
template: {Resources: {R: {Type: T, ForEach: {In: {k: [a]}}, Properties: {V: !Ref Each.1}}, S: {Type: T, ForEach: [a], Properties: {V: !Ref Each.Name}}}}
error:
  - 'Resources.R.Properties.V (copy RK): no element 1'
  - 'Resources.S.Properties.V (copy SA): no field Name'
---
name: a mistyped position
template: {Resources: {R: {Type: T, Count: 1, Properties: {V: "${Each::Idnex}"}}}}
error: ['Resources.R.Properties.V: Each::Idnex does not exist', Index]
---
name: LogicalId of any level of the named loop, also from a deeper loop
template: {Resources: {R: {Type: T, ForEach: {In: [a], As: X, ForEach: {In: [b], As: Y}}, Properties: {L: {ForEach: [c], Yield: "${X::LogicalId} ${Y::LogicalId}"}}}}}
expect: {Resources: {RAB: {Type: T, Properties: {L: [RAB RAB]}}}}
---
name: a deeper loop's variable has no LogicalId
template: {Resources: {R: {Type: T, Count: 1, Properties: {L: {ForEach: {In: [c], As: V}, Yield: !Ref V::LogicalId}}}}}
error: ['Resources.R.Properties.L.Yield: only in the body']
---
name: LogicalId is not known in the options
template: {Resources: {R: {Type: T, ForEach: {Count: 1, LogicalId: "A${Each::LogicalId}"}}}}
error: ['Resources.R.ForEach.LogicalId: only in the body']
---
name: a variable with the name of a parameter or a resource
template: {Parameters: {Each: {Type: String}}, Resources: {R: {Type: T, Count: 1}, Vpc: {Type: T}, S: {Type: T, ForEach: {Count: 1, As: Vpc}}}}
error:
  - 'Resources.R.Count: name of a parameter'
  - 'Resources.S.ForEach.As: name of a parameter'
---
name: two levels with one variable
template: {Resources: {R: {Type: T, ForEach: {In: [a], ForEach: [b]}}}}
error:
  - 'Resources.R.ForEach.ForEach: name of another'
  - 'As'
---
name: a Let with the name of a parameter or of the variable
template: {Parameters: {P: {Type: String}}, Resources: {R: {Type: T, ForEach: {Count: 1, Let: {P: x}}}, S: {Type: T, ForEach: {Count: 1, Let: {Each: x}}}}}
error:
  - 'Resources.R.ForEach.Let.P: name of a parameter'
  - 'Resources.S.ForEach.Let.Each: name of another'
---
name: arithmetic
template:
  Parameters: {P: {Type: String, Default: "10"}}
  Resources:
    R:
      Type: T
      ForEach: ["7"]
      Properties:
        V: [!Ref Each + 2 * 3, !Ref (Each + 2) * 3, !Ref Each / 2, !Ref (0 - Each) / 2, !Ref Each % 4, !Ref Each - 2 - 1, !Ref P + Each, !Ref Each * -1, !Ref "Each + '1'", !Ref Each-1]
        S: "${100 / Each / 2}"
expect: {Resources: {R7: {Type: T, Properties: {V: [13, 27, 3, -4, 3, 4, 17, -7, 8, 6], S: "7"}}}}
---
name: order compares numbers, and equality compares text
template:
  Resources:
    R: {Type: T, ForEach: ["09"], Properties: {V: [!Ref Each < 10, !Ref Each <= 9, !Ref Each > 9, !Ref Each + 1 >= 10, !Ref Each == 9, !Ref "Each == '09'", !Ref Each + 0 != 9, "${Each < 10 | upper}"]}}
expect: {Resources: {R09: {Type: T, Properties: {V: [true, true, false, true, false, true, false, "TRUE"]}}}}
---
name: filters
template:
  Resources:
    R:
      Type: T
      ForEach: {In: {k: "myHTTP v2Api.é-x"}}
      Properties:
        V: ["${Each | lower}", "${Each | upper}", "${Each | alnum}", "${Each::Number + 1 | pad 3}", "${Each::Number * 1000 | pad 2}", "${Each|alnum|upper}", !Ref Each::Index | pad 2]
        W: {ForEach: {In: ["myHTTP v2Api.-x"], As: W}, Yield: ["${W | snake}", "${W | kebab}", "${W | pascal}"]}
expect:
  Resources:
    RK: {Type: T, Properties: {V: [myhttp v2api.é-x, MYHTTP V2API.É-X, myHTTPv2Apix, "002", "1000", MYHTTPV2APIX, "00"], W: [[my_http_v2_api_x, my-http-v2-api-x, MyHTTPV2ApiX]]}}
---
name: arithmetic and order need whole numbers
template: {Resources: {R: {Type: T, ForEach: [word], Properties: {A: !Ref Each + 1, B: !Ref Each < 2}}, S: {Type: T, ForEach: [true], Properties: {A: !Ref Each + 1}}}}
error:
  - 'Resources.R.Properties.A (copy RWord): whole number, not "word"'
  - 'Resources.R.Properties.B (copy RWord): whole number, not "word"'
  - 'Resources.S.Properties.A (copy STrue): whole number, not true'
---
name: division by zero
template: {Resources: {R: {Type: T, Count: 1, Properties: {A: !Ref 1 / Each::Index, B: "${1 % Each::Index}"}}}}
error:
  - 'Resources.R.Properties.A (copy R1): by zero'
  - 'Resources.R.Properties.B (copy R1): by zero'
---
name: expressions that do not parse
template: {Resources: {R: {Type: T, Count: 1, Properties: {A: !Ref Each +, B: "${Each < 1 < 2}", C: !Sub "${Each ** 2}"}}}}
error:
  - 'Resources.R.Properties.A: does not parse'
  - 'Resources.R.Properties.B: does not parse'
  - 'Resources.R.Properties.C: does not parse'
---
name: an unknown filter, and pad without a width
template: {Resources: {R: {Type: T, Count: 1, Properties: {A: "${Each | lowr}", B: "${Each | pad}"}}}}
error:
  - 'Resources.R.Properties.A: no filter lowr'
  - 'Resources.R.Properties.B: needs a width'
  - 'lower'
---
name: an unknown name beside a variable
template: {Parameters: {Base: {Type: Number, Default: 1}}, Resources: {R: {Type: T, Count: 1, Properties: {A: "${Each + Bsae}"}}}}
error:
  - 'Resources.R.Properties.A: parameter named Bsae'
  - 'Base'
---
name: what the text alone shows is reported with no copies
template: {Resources: {Q: {Type: T}, R: {Type: T, Count: 0, Properties: {A: !Ref Each +}}}}
error: ['Resources.R.Properties.A: does not parse']
---
name: a field of an item that is a reference is an attribute
template: {Resources: {Q: {Type: T}, R: {Type: T, ForEach: [!Ref Q], Properties: {V: [!Ref Each.Arn, !GetAtt Each.Endpoint.Address]}}}}
expect: {Resources: {Q: {Type: T}, RQ: {Type: T, Properties: {V: [!GetAtt Q.Arn, !GetAtt Q.Endpoint.Address]}}}}
---
name: a parameter has no attributes
template: {Parameters: {P: {Type: String, Default: p}}, Resources: {R: {Type: T, ForEach: [!Ref P], Properties: {V: !Ref Each.Arn}}}}
error: ['Resources.R.Properties.V (copy RP): no field Arn']
---
name: numbers and booleans become text where only text is taken
template:
  Resources:
    R: {Type: T, ForEach: {In: {k: [1, true]}}, Properties: {J: !Join ["", [!Ref Each.0, !Ref Each.1]], L: !Join ["", !Ref Each], Y: !Join ["", {ForEach: {Count: 1, As: I}, Yield: !Ref I}], F: !FindInMap [M, !Ref Each.0, !Ref Each.1], S: !Sub ["${A}", {A: !Ref Each.1}]}}
  Outputs: {O: {ForEach: [true], Value: !Ref Each}, P: {Count: 1, Value: !If [true, !Ref Each, x]}, Q: {Count: 1, Value: !If [C, !Ref Each, x]}}
  Conditions: {C: !Equals [a, a]}
expect:
  Resources:
    RK: {Type: T, Properties: {J: !Join ["", ["1", "true"]], L: !Join ["", ["1", "true"]], Y: !Join ["", ["1"]], F: !FindInMap [M, "1", "true"], S: !Sub ["${A}", {A: "true"}]}}
  Outputs: {OTrue: {Value: "true"}, P1: {Value: "1"}, Q1: {Value: !If [C, "1", x]}}
---
name: computed names
template:
  Parameters: {NetACidr: {Type: String}}
  Conditions: {HasA: !Equals [a, a]}
  Resources:
    QA: {Type: T}
    R: {Type: "Custom::${Each}", ForEach: [A], Condition: "Has${Each}", DependsOn: "Q${Each}", Properties: {"K${Each}": [!Ref "Net${Each}Cidr", !Sub "${Net${Each}Cidr}", {Ref: !Sub "Net${Each}Cidr"}, !GetAtt "Q${Each}.Arn", {"Fn::GetAtt": [!Sub "Q${Each}", Arn]}, !If ["Has${Each}", a, b]]}}
expect:
  Resources:
    QA: {Type: T}
    RA: {Type: "Custom::A", Condition: HasA, DependsOn: QA, Properties: {KA: [!Ref NetACidr, !Sub "${NetACidr}", !Ref NetACidr, !GetAtt QA.Arn, !GetAtt QA.Arn, !If [HasA, a, b]]}}
---
name: the inner placeholder goes first
template: {Resources: {R: {Type: T, ForEach: {In: {k: {Pick: B, B: found}}}, Properties: {V: "${Each.${Each.Pick}}"}}}}
expect: {Resources: {RK: {Type: T, Properties: {V: found}}}}
---
name: parameters alone make an expression in options and inline conditions
template:
  Parameters: {N: {Type: Number, Default: 2}, Env: {Type: String, Default: prod}}
  Resources: {R: {Type: T, ForEach: {Count: !Ref N - 1, LogicalId: "R${Env | pascal}${Each}"}, Properties: {V: !If [!Ref N > 1, many, one], W: !Sub "${N}"}}}
expect: {Resources: {RProd1: {Type: T, Properties: {V: many, W: !Sub "${N}"}}}}
---
name: other placeholders are left alone
template:
  Resources:
    R: {Type: T, Count: 1, Properties: {V: ["${HOME} ${x:-1} ${#a[@]} ${Eachother} $Each ${ ${Each}", "${!Other} ${!Each}", !Sub ["${Each}", {Each: own}], !Sub "${!Each} ${AWS::Region}"]}}
expect:
  Resources:
    R1: {Type: T, Properties: {V: ["${HOME} ${x:-1} ${#a[@]} ${Eachother} $Each ${ 1", "${!Other} ${Each}", !Sub ["${Each}", {Each: own}], !Sub "${!Each} ${AWS::Region}"]}}
---
name: the macro's shape with no such variable
template: {Resources: {R: {Type: T, ForEach: {Count: 1, As: V}, Properties: {A: "${Each}", B: "${W::Index}", C: !Ref Each}}}}
error:
  - 'Resources.R.Properties.A: parameter named Each'
  - 'Resources.R.Properties.B: parameter named W'
  - 'Resources.R.Properties.C: parameter named Each'
---
name: Each outside any loop
template: {Resources: {R: {Type: T, Properties: {A: !Ref Each, B: !Sub "x${Each}"}}}}
error:
  - 'Resources.R.Properties.A: outside any loop'
  - 'Resources.R.Properties.B: outside any loop'
---
name: unless something has that name, or the string is plain
template: {Parameters: {Each: {Type: String}}, Resources: {R: {Type: T, Properties: {A: !Ref Each, B: !Sub "x${Each}", C: "${Each} ${!Each}"}}}}
expect: {}
---
name: a pseudo parameter left in a plain string
template: {Resources: {R: {Type: T, Count: 1, Properties: {A: "${AWS::Region}-${Each}"}}}}
error:
  - 'Resources.R.Properties.A: would stay as it is'
  - '!Sub'
---
name: a plain string where nothing was replaced keeps its parameter
template: {Resources: {R: {Type: T, Count: 1, Properties: {A: "${AWS::Region}"}}}}
expect: {Resources: {R1: {Type: T, Properties: {A: "${AWS::Region}"}}}}
---
name: an intrinsic known now may stand in a plain string or key
template:
  Parameters: {P: {Type: String, Default: p}}
  Resources: {R: {Type: T, ForEach: [!Ref P], Properties: {A: "x-${Each}", "K${Each}": 1, B: !Sub "x-${Each}"}}}
expect: {Resources: {RP: {Type: T, Properties: {A: x-p, Kp: 1, B: !Sub "x-${P}"}}}}
---
name: one that is not known needs Sub
template: {Resources: {Q: {Type: T}, R: {Type: T, ForEach: [!Ref Q], Properties: {A: "x-${Each}"}}}}
error:
  - 'Resources.R.Properties.A (copy RQ): must be known now'
  - '!Sub'
---
name: a secret item in a plain string
template: {Parameters: {S: {Type: String, NoEcho: true, Default: hunter2}}, Resources: {R: {Type: T, ForEach: [!Ref S], Properties: {A: "x-${Each}"}}}}
error:
  - 'Resources.R.Properties.A (copy RS): must be known now'
  - '!Sub'
never: [hunter2]
---
name: a list or mapping in text
template: {Resources: {R: {Type: T, ForEach: {In: {k: {L: [a]}}}, Properties: {A: "${Each.L}", B: !Sub "${Each}"}}}}
error:
  - 'Resources.R.Properties.A (copy RK): Text is needed'
  - 'Resources.R.Properties.B (copy RK): Text is needed'
---
name: a Sub with no variable left becomes a string
template: {Resources: {R: {Type: T, Count: 1, Properties: {V: [!Sub "${Each} ${!HOME}", !Sub "${!HOME}", !Sub ["${Each} ${A}", {A: a}]]}}}}
expect: {Resources: {R1: {Type: T, Properties: {V: ["1 ${HOME}", !Sub "${!HOME}", !Sub ["1 ${A}", {A: a}]]}}}}
---
name: values are never scanned again
template:
  Parameters: {L: {Type: String, Default: "${Each} ${!x} %d --resource R"}}
  Resources: {R: {Type: T, Count: 1, Properties: {L: {ForEach: {In: !Ref L, As: V}, Yield: [!Ref V, "${V}", !Sub "${V}", !Sub "${AWS::Region}${V}"]}}}}
expect:
  Resources:
    R1: {Type: T, Properties: {L: [["${Each} ${!x} %d --resource R", "${Each} ${!x} %d --resource R", "${Each} ${!x} %d --resource R", !Sub "${AWS::Region}${!Each} ${!!x} %d --resource R"]]}}
---
name: a field from Mappings is data
template:
  Mappings: {M: {k: {F: "${Each::Key}"}}}
  Resources: {R: {Type: T, ForEach: !FindInMap [M], Properties: {V: !Ref Each.F}}}
expect: {Resources: {RK: {Type: T, Properties: {V: "${Each::Key}"}}}}
---
name: NoValue removes the key or the item
template: {Resources: {R: {Type: T, ForEach: {In: {k: !Ref "AWS::NoValue"}}, DeletionPolicy: !Ref Each, Properties: {A: !Ref Each, L: [a, !Ref Each], B: !Ref "AWS::NoValue"}}}}
expect: {Resources: {RK: {Type: T, Properties: {L: [a], B: !Ref "AWS::NoValue"}}}}
---
name: NoValue as a branch keeps the If whole
template: {Conditions: {C: !Equals [a, a]}, Resources: {R: {Type: T, ForEach: {In: {k: !Ref "AWS::NoValue"}}, Properties: {A: !If [C, !Ref Each, b]}}}}
expect: {Resources: {RK: {Type: T, Properties: {A: !If [C, !Ref "AWS::NoValue", b]}}}}
---
name: a resource's own name follows the copy in scripts
template:
  Resources:
    Web:
      Type: T
      Count: 1
      Metadata: {Hook: "path=Resources.Web.Metadata"}
      Properties:
        V: ["x --resource=Web", 'x --resource "Web" y', "x --resource 'Web'", "/opt/aws/bin/cfn-signal -e 0 -r Web", "cfn-init.exe -v \\\n  -r Web\n", "x --resource Web;"]
        J: !Join ["", ["cfn-init --resource ", Web, " --region x"]]
        K: !Join [" ", [cfn-init, --resource, Web]]
expect:
  Resources:
    Web1:
      Type: T
      Metadata: {Hook: "path=Resources.Web1.Metadata"}
      Properties:
        V: ["x --resource=Web1", 'x --resource "Web1" y', "x --resource 'Web1'", "/opt/aws/bin/cfn-signal -e 0 -r Web1", "cfn-init.exe -v \\\n  -r Web1\n", "x --resource Web1;"]
        J: !Join ["", ["cfn-init --resource ", Web1, " --region x"]]
        K: !Join [" ", [cfn-init, --resource, Web1]]
---
name: and nowhere else
template:
  Resources:
    Web: {Type: T, Count: 1, Properties: {V: [Web, "cp -r Web x", "cfn-init -s x\ncp -r Web y", "cfn-init -s x && cp -r Web y", "--resource Web.log", "--resource Web/x", "--resource WebApp", "--resource Web-a", "--resource Web%d", "Resources.WebApp.x"]}}
expect:
  Resources:
    Web1: {Type: T, Properties: {V: [Web, "cp -r Web x", "cfn-init -s x\ncp -r Web y", "cfn-init -s x && cp -r Web y", "--resource Web.log", "--resource Web/x", "--resource WebApp", "--resource Web-a", "--resource Web1", "Resources.WebApp.x"]}}
---
name: a flag and the name in different items of a Join
template:
  Resources:
    Web: {Type: T, Count: 1, Properties: {A: !Join ["", ["cfn-signal -s ", !Ref "AWS::StackName", " -r ", Web, "\n"]], B: !Join ["", ["x --resource ", Web, .log]], C: !Join ["", ["x --resource ", Web, !Ref Each]]}}
expect:
  Resources:
    Web1: {Type: T, Properties: {A: !Join ["", ["cfn-signal -s ", !Ref "AWS::StackName", " -r ", Web1, "\n"]], B: !Join ["", ["x --resource ", Web, .log]], C: !Join ["", ["x --resource ", Web, "1"]]}}
---
name: a computed parameter name left in a plain string
template: {Parameters: {Cidr1: {Type: String}}, Resources: {R: {Type: T, Count: 1, Properties: {V: "${Cidr${Each}}"}}}}
error:
  - 'Resources.R.Properties.V (copy R1): would stay as it is'
  - '!Sub'
---
name: a dynamic reference in a field passes through
template: {Resources: {R: {Type: T, ForEach: {In: {k: "{{resolve:ssm:x}}"}}, Properties: {V: !Ref Each}}}}
expect: {Resources: {RK: {Type: T, Properties: {V: "{{resolve:ssm:x}}"}}}}
---
name: a Number parameter keeps the text that was typed
template: {Parameters: {N: {Type: Number, Default: "1.50"}, Z: {Type: Number, Default: "007"}}, Resources: {R: {Type: T, ForEach: [!Ref N, !Ref Z], Properties: {V: "${Each}"}}}}
expect: {Resources: {RN: {Type: T, Properties: {V: "1.50"}}, RZ: {Type: T, Properties: {V: "007"}}}}

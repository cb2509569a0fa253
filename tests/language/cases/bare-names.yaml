name: JSON text is not cut at its commas, however it arrives
template:
  Parameters:
    Text: {Type: String, Default: '{"a": 1, "b": 2}'}
    List: {Type: CommaDelimitedList, Default: '["a","b"]'}
    Python: {Type: String, Default: "['a']"}
    Yaml: {Type: String, Default: "[a, b]"}
  Resources:
    A: {Type: T, ForEach: !Ref Text}
    B: {Type: T, ForEach: !Ref List}
    C: {Type: T, ForEach: !Split [",", !Ref Python]}
    D: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": !Ref Yaml}}}
error:
  - 'Resources.A.ForEach: like a JSON'
  - 'Resources.A.ForEach: from parameter Text'
  - 'Resources.B.ForEach: like a JSON'
  - 'Resources.C.ForEach: like a JSON'
  - 'Resources.D.Properties.V.Each::Cycle (copy D1): like a JSON'
  - '| json'
---
name: nor is it searched or counted
template:
  Parameters: {List: {Type: CommaDelimitedList, Default: '["a","b"]'}, Text: {Type: String, Default: '{"a": 1}'}}
  Resources:
    A: {Type: T, ForEach: {In: [a], Where: !Contains [!Ref List, !Ref Each]}}
    B: {Type: T, Count: !Ref Text | length}
    C: {Type: T, ForEach: {In: [a], Where: !Ref Text | has Each}}
error:
  - 'Resources.A.ForEach.Where (item "a"): like a JSON'
  - 'Resources.B.Count: like a JSON'
  - 'Resources.C.ForEach.Where (item "a"): like a JSON'
---
name: brackets that are part of the items are no JSON
template:
  Resources:
    R: {Type: T, Properties: {A: {ForEach: "[::1],[::2]", Yield: !Ref Each}, B: {ForEach: "{id},{proxy+}", Yield: !Ref Each}, C: {ForEach: '["a"],["b"]', Yield: !Ref Each}}}
expect:
  Resources: {R: {Type: T, Properties: {A: ["[::1]", "[::2]"], B: ["{id}", "{proxy+}"], C: ['["a"]', '["b"]']}}}
---
name: the bare name of a mapping, resource or condition is no item
template:
  Mappings: {Teams: {web: {N: 1}}}
  Conditions: {IsProd: !Equals [a, a]}
  Resources:
    One: {Type: T}
    A: {Type: T, ForEach: Teams.web}
    B: {Type: T, ForEach: One.Arn}
    C: {Type: T, ForEach: IsProd}
error:
  - 'Resources.A.ForEach: one word Teams.web'
  - '!FindInMap [Teams, web]'
  - 'Resources.B.ForEach: one word One.Arn'
  - 'Resources.C.ForEach: one word IsProd'
---
name: nor are a loop's copies without Ref
template:
  Resources:
    Web: {Type: T, Count: 2}
    A: {Type: T, ForEach: Web(*)}
    B: {Type: T, Count: 1, Properties: {V: {"Each::Cycle": Web(*).PrivateIp}}}
error:
  - 'Resources.A.ForEach: one word Web(*)'
  - '{Like: Web}'
  - 'Resources.B.Properties.V.Each::Cycle: one word Web(*).PrivateIp'
---
name: a quoted function, an unknown placeholder and a bare expression
template:
  Parameters: {Names: {Type: String, Default: "a,b"}}
  Resources:
    A: {Type: T, ForEach: "!Ref Names"}
    B: {Type: T, ForEach: "${Nmaes}"}
    C: {Type: T, ForEach: Names | json}
    D: {Type: T, ForEach: "Ref: Names"}
error:
  - 'Resources.A.ForEach: not a function'
  - 'Resources.B.ForEach: parameter named Nmaes'
  - 'Resources.B.ForEach: Did you mean Names'
  - 'Resources.C.ForEach: the word Names'
  - 'Resources.D.ForEach: not a function'
---
name: a bare name that is split, or chosen by Fn::If
template:
  Parameters: {Names: {Type: String, Default: "a,b"}}
  Conditions: {IsProd: !Equals [a, a]}
  Resources:
    A: {Type: T, ForEach: !Split [",", Names]}
    B: {Type: T, ForEach: !If [IsProd, Names, []]}
error:
  - 'Resources.A.ForEach: the word Names'
  - 'Resources.B.ForEach: the word Names'
---
name: the same slips in Key, Let, Defaults and a mapping's key
template:
  Mappings: {Sizes: {a: {N: 1}}}
  Resources:
    A: {Type: T, ForEach: {In: [a], Key: Each | lower}}
    B: {Type: T, ForEach: {In: [a], Key: "${Typo}-${Each}"}}
    C: {Type: T, ForEach: {In: [a], Let: {Name: Each::Key}}}
    D: {Type: T, ForEach: {In: [a], Defaults: {Name: "!Ref Each"}}}
    E: {Type: T, ForEach: [a], Properties: {V: !FindInMap [Sizes, Each, N, {DefaultValue: 0}]}}
error:
  - 'Resources.A.ForEach.Key: the word Each'
  - 'Resources.B.ForEach.Key: parameter named Typo'
  - 'Resources.C.ForEach.Let.Name: the word Each::Key'
  - 'Resources.D.ForEach.Defaults.Name: not a function'
  - 'Resources.E.Properties.V: the word Each'
---
name: words that only look like names stay items and values
template:
  Parameters: {Env: {Type: String, Default: prod}}
  Mappings: {shop: {web: {N: 1}}}
  Resources:
    Web: {Type: T}
    A: {Type: T, ForEach: [Web, shop]}
    B: {Type: T, ForEach: [shop.example.org]}
    C: {Type: T, ForEach: {In: "${Env}", As: Stage, Let: {Tag: Env, Label: Stage}}, Properties: {V: "${Tag} ${Label}"}}
expect:
  Resources:
    Web: {Type: T}
    AWeb: {Type: T}
    AShop: {Type: T}
    BShopExampleOrg: {Type: T}
    CProd: {Type: T, Properties: {V: Env Stage}}
---
name: a forgotten Ref beside a variable
template:
  Parameters: {Env: {Type: String, Default: prod}}
  Mappings: {Apps: {web: {Env: prod}}}
  Resources:
    Always: {Type: T}
    A: {Type: T, ForEach: {In: [a], As: X, ForEach: {In: [a], Where: !Equals [!Ref X, Each]}}}
    B: {Type: T, ForEach: {In: [prod], Where: !Equals [!Ref Each, Env]}}
    C: {Type: T, ForEach: {In: !FindInMap [Apps], Where: !Equals [Env, !Ref Each.Env]}}
    D: {Type: T, ForEach: {In: [prod], Where: !Contains [[dev, Env], !Ref Each]}}
    E: {Type: T, ForEach: {In: [a], Where: !Equals [Each | upper, A]}}
error:
  - 'Resources.A.ForEach.ForEach.Where: the word Each'
  - 'Resources.B.ForEach.Where: the word Env'
  - 'Resources.C.ForEach.Where: the word Env'
  - 'Resources.D.ForEach.Where: the word Env'
  - 'Resources.E.ForEach.Where: the word Each'
---
name: a compared name is refused whatever the items are
template:
  Parameters: {Admin: {Type: String, Default: x}}
  Resources:
    A: {Type: T, ForEach: {In: [Admin, Guest], Where: !Equals [!Ref Each, Admin]}}
    B: {Type: T, ForEach: {In: [Guest], Where: !Equals [!Ref Each, Admin]}}
error:
  - 'Resources.A.ForEach.Where: the word Admin'
  - 'Resources.B.ForEach.Where: the word Admin'
---
name: in an expression, quoted text is always the word
template:
  Parameters: {Admin: {Type: String, Default: x}}
  Resources:
    A: {Type: T, ForEach: {In: [Admin, Guest], Where: !Ref Each == 'Admin'}}
expect:
  Resources: {AAdmin: {Type: T}}
---
name: Contains trims the pieces of a Split, also through Let
template:
  Parameters: {Enabled: {Type: String, Default: " a , b"}}
  Resources:
    R: {Type: T, ForEach: {In: [a, b, c], Let: {Pieces: !Split [",", !Ref Enabled]}, Where: !Contains [!Ref Pieces, !Ref Each]}}
expect:
  Resources: {RA: {Type: T}, RB: {Type: T}}
---
name: a Keep key near an item that it does not name, where no parameter shapes the items
template:
  Mappings: {Dbs: {orders: {Parts: [main, logs]}, mail: {Parts: [main]}}}
  Resources:
    A: {Type: T, ForEach: {In: !FindInMap [Dbs], Keep: {order: OldA}}}
    Lead: {Type: T, ForEach: !FindInMap [Dbs]}
    B: {Type: T, ForEach: {Like: Lead, Keep: {mails: OldB}}}
    C: {Type: T, ForEach: {In: !FindInMap [Dbs], As: Db, ForEach: !Ref Db.Parts, Keep: {orders: {log: OldC}}}}
error:
  - 'Resources.A.ForEach.Keep.order: matches no item'
  - 'Resources.B.ForEach.Keep.mails: matches no item'
  - 'Resources.C.ForEach.Keep.orders.log: matches no item'
---
name: but not if a parameter or condition could supply it, or the item has its own name
template:
  Parameters: {Env: {Type: String, Default: dev}}
  Conditions: {IsDev: !Equals [!Ref Env, dev]}
  Mappings: {Dbs: {dev: {orders: 1}, prod: {order: 1}}}
  Resources:
    A: {Type: T, Condition: IsDev, ForEach: {In: !FindInMap [Dbs, !Ref Env], Keep: {order: OldA}}}
    B: {Type: T, ForEach: {In: !If [IsDev, [orders], [order]], Keep: {order: OldB}}}
    C: {Type: T, ForEach: {In: !FindInMap [Dbs, dev], Keep: {order: OldC, orders: NewC}}}
expect:
  Resources: {AOrders: {Type: T, Condition: IsDev}, BOrders: {Type: T}, NewC: {Type: T}}
---
name: an inner Like that uses none of its variables, in a list, a level and the loop itself
template:
  Resources:
    Net: {Type: T, ForEach: {In: {a: 1}}}
    A: {Type: T, ForEach: {Like: Net}, Properties: {V: [{ForEach: {Like: Net, As: S}, Id: !GetAtt Net.Id}]}}
    B: {Type: T, ForEach: {Like: Net, ForEach: {Like: Net, As: Peer}}, Properties: {V: !Ref Net}}
    C: {Type: T, Count: 2, DependsOn: [{ForEach: {Like: C, As: Peer}, Yield: C}]}
error:
  - 'Resources.A.Properties.V.0.Id: pairs with the outer'
  - 'Net(S::Key)'
  - 'Resources.B.Properties.V: pairs with the outer'
  - 'Resources.C.DependsOn.0.Yield: pairs with the outer'
  - 'Write C(Peer) for'
---
name: beside a use of the inner variable, the bare name is the outer copy
template:
  Resources:
    Net: {Type: T, Count: 2, Properties: {V: [{ForEach: {Like: Net, As: S, Where: !Ref S != Each}, From: !Ref Net, To: !Ref Net(S)}]}}
expect:
  Resources:
    Net1: {Type: T, Properties: {V: [{From: !Ref Net1, To: !Ref Net2}]}}
    Net2: {Type: T, Properties: {V: [{From: !Ref Net2, To: !Ref Net1}]}}
---
name: a connector's ends and an event's API are references
template:
  Resources:
    Queue: {Type: "AWS::SQS::Queue", ForEach: [a]}
    Api: {Type: "AWS::Serverless::Api", ForEach: {Like: Queue}}
    Fn:
      Type: AWS::Serverless::Function
      ForEach: {Like: Queue}
      Properties:
        Environment: {Variables: {Id: Queue}}
        Events: {Get: {Type: Api, Properties: {RestApiId: Api}}, Put: {Type: Api, Properties: {RestApiId: !Ref Api}}}
    Link:
      Type: AWS::Serverless::Connector
      Properties:
        Source: {Id: Fn(a)}
        Destination: [{ForEach: {Like: Queue}, Id: Queue}, {ForEach: !Ref Queue(*), Id: !Ref Each}, {Id: Other}]
expect:
  Resources:
    QueueA: {Type: "AWS::SQS::Queue"}
    ApiA: {Type: "AWS::Serverless::Api"}
    FnA:
      Type: AWS::Serverless::Function
      Properties:
        Environment: {Variables: {Id: Queue}}
        Events: {Get: {Type: Api, Properties: {RestApiId: ApiA}}, Put: {Type: Api, Properties: {RestApiId: !Ref ApiA}}}
    Link:
      Type: AWS::Serverless::Connector
      Properties: {Source: {Id: FnA}, Destination: [{Id: QueueA}, {Id: QueueA}, {Id: Other}]}
---
name: a connector's Id must be one copy that exists
template:
  Resources:
    Queue: {Type: "AWS::SQS::Queue", Count: 2}
    Topic:
      Type: AWS::SNS::Topic
      Connectors:
        A: {Properties: {Destination: {Id: Queue}}}
        B: {Properties: {Destination: {Id: Queue(*)}}}
        C: {Properties: {Destination: {Id: Queue3}}}
error:
  - 'Connectors.A.Properties.Destination.Id: Queue has many copies'
  - '- ForEach: {Like: Queue}'
  - 'Connectors.B.Properties.Destination.Id: is a list'
  - 'Connectors.C.Properties.Destination.Id: no copy named Queue3'
---
name: the own name follows in every spelling of a signal
template:
  Resources:
    Web:
      Type: T
      Count: 1
      Properties:
        V:
          - aws cloudformation signal-resource --logical-resource-id=Web
          - Send-CFNResourceSignal -logicalResourceId 'Web' -Status SUCCESS
          - cfn-signal -e 0 -rWeb
          - retry 5 /opt/aws/bin/cfn-signal -r Web
          - sudo -E HOME=/root ./cfn-report.sh -r Web
          - trap '/opt/aws/bin/cfn-signal -e 1 -r Web' ERR
          - [aws, cloudformation, signal-resource, --logical-resource-id, Web]
          - [cfn-init, -rWeb]
          - "cp a a.`date +%F`\n/opt/aws/bin/cfn-init -r Web"
          - grep -q ok <(cfn-get-metadata -r Web)
          - touch a & cfn-signal -r Web
          - sudo -u root timeout 60 /opt/cfn-signal-wrapper -r Web
          - !Join ["", ["chown ", !If [C, "a f\n", "b f\n"], "cfn-init -r Web\n"]]
          - [sudo, /opt/aws/bin/cfn-signal, --resource, Web]
expect:
  Resources:
    Web1:
      Type: T
      Properties:
        V:
          - aws cloudformation signal-resource --logical-resource-id=Web1
          - Send-CFNResourceSignal -logicalResourceId 'Web1' -Status SUCCESS
          - cfn-signal -e 0 -rWeb1
          - retry 5 /opt/aws/bin/cfn-signal -r Web1
          - sudo -E HOME=/root ./cfn-report.sh -r Web1
          - trap '/opt/aws/bin/cfn-signal -e 1 -r Web1' ERR
          - [aws, cloudformation, signal-resource, --logical-resource-id, Web1]
          - [cfn-init, -rWeb1]
          - "cp a a.`date +%F`\n/opt/aws/bin/cfn-init -r Web1"
          - grep -q ok <(cfn-get-metadata -r Web1)
          - touch a & cfn-signal -r Web1
          - sudo -u root timeout 60 /opt/cfn-signal-wrapper -r Web1
          - !Join ["", ["chown ", !If [C, "a f\n", "b f\n"], "cfn-init -r Web1\n"]]
          - [sudo, /opt/aws/bin/cfn-signal, --resource, Web1]
---
name: and stays in a command that only mentions a cfn- word
template:
  Resources:
    Web:
      Type: T
      Count: 1
      Properties:
        V: &scripts
          - zip cfn-logs.zip -r Web
          - sudo grep cfn-signal -r Web
          - backup /var/log/cfn-init.log -r Web
          - /bin/cp /opt/aws/bin/cfn-init -r Web
          - zip -rWeb
          - sudo -u web zip cfn-init -r Web
          - /opt/cfn-bootstrap/bin/pip install -r Web
          - mytool --out cfn-templates -r Web
          - cfn-hup & zip x -r Web
          - cfn-signal --resource W''eb
          - [zip, cfn-logs.zip, -r, Web]
expect:
  Resources: {Web1: {Type: T, Properties: {V: *scripts}}}
---
name: Like as data does not change how options see their entry's condition
template:
  Conditions: {Never: !Equals [a, b]}
  Resources:
    A: {Type: T, Count: 1, Metadata: {Like: B}}
    B: {Type: T, Condition: Never, ForEach: {In: [x], Let: {Gone: !Ref A(2)}}}
expect:
  Resources: {A1: {Type: T, Metadata: {Like: B}}, BX: {Type: T, Condition: Never}}
---
name: white space inside a placeholder hides no reference
template:
  Resources:
    Web: {Type: T, Count: 1}
    A: {Type: T, Properties: {V: !Sub "${\tWeb2}"}}
    B: {Type: T, Properties: {V: !Sub "${\nWeb2\n}"}}
    C: {Type: T, Properties: {V: !Sub "${ Web2.Arn }"}}
error:
  - 'Resources.A.Properties.V: no copy named Web2'
  - 'Resources.B.Properties.V: no copy named Web2'
  - 'Resources.C.Properties.V: no copy named Web2'
---
name: nor a variable of the Sub's own
template:
  Resources: {R: {Type: T, Count: 1, Properties: {V: !Sub ["${ Each }", {Each: own}]}}}
expect:
  Resources: {R1: {Type: T, Properties: {V: !Sub ["${ Each }", {Each: own}]}}}
---
name: the fix for a bare name fits its place
template:
  Resources:
    Web: {Type: T, Count: 2}
    A: {Type: T, Properties: {Targets: [{Id: !Ref Web}], Ids: [!Ref Web], Text: !Sub "${Web.Arn}"}}
  Outputs: {Ip: {Value: !GetAtt Web.PrivateIp}}
error:
  - 'Targets.0.Id: many copies'
  - 'Targets.0.Id: Web(*) where a'
  - 'Targets.0.Id: For a list item'
  - 'Ids.0: many copies'
  - 'Ids.0: Web(*) for all'
  - 'Text: many copies'
  - 'Text: !Join [",", !GetAtt Web(*).Arn]'
  - 'Outputs.Ip.Value: many copies'
  - 'Outputs.Ip.Value: !Join [",", !GetAtt Web(*).PrivateIp]'
  - 'Outputs.Ip.Value: For an output'
---
name: all copies cannot be an output's value
template:
  Resources: {Web: {Type: T, Count: 2}}
  Outputs:
    A: {Value: !Ref Web(*)}
    B: {Value: !If [IsProd, !GetAtt Web(*).Arn, none]}
error:
  - 'Outputs.A.Value: is a list'
  - 'Outputs.A.Value: Web(*) is a'
  - '!Join [",", !Ref Web(*)]'
  - 'Outputs.B.Value.Fn::If.1: Web(*) is a list'
---
name: a key is never told to use Sub
template:
  Parameters: {Env: {Type: String, Default: prod}}
  Resources:
    Feed: {Type: T}
    A: {Type: T, Properties: {Tags: {"${Each}": {ForEach: [!GetAtt Feed.Name], Yield: v}}}}
    B: {Type: T, Count: 1, Properties: {Tags: {"${Env}-${Each}": v}}}
error:
  - 'is not known'
  - 'takes no function'
  - '{Value: !Ref Env}'
never: ['!Sub']
---
name: a mistyped name in parentheses, and a Let in its own level's items
template:
  Parameters: {Size: {Type: Number, Default: 7}}
  Resources:
    A: {Type: T, Count: !Ref (Sise + 4) / 5}
    B: {Type: T, ForEach: {Count: !Ref N / 5, Let: {N: 7}}}
    C: {Type: T, Properties: {V: !Ref (Sise + 4) / 5}}
    D: {Type: T, Count: 1, Properties: {V: !Ref Sise * 2}}
error:
  - 'Resources.A.Count: parameter named Sise'
  - 'Resources.A.Count: Did you mean Size'
  - 'Resources.B.ForEach.Count: level''s Let'
  - 'Resources.C.Properties.V: parameter named Sise'
  - 'Resources.D.Properties.V: parameter named Sise'
---
name: what is known only at deployment is shown the ways around
template:
  Resources:
    A: {Type: T, ForEach: !Split [",", !ImportValue nodes]}
    B: {Type: T, ForEach: !GetAZs ""}
error: ['Resources.A.ForEach: Fn::ImportValue is not known', 'or use Count with !Select', 'Resources.B.ForEach: Fn::GetAZs is not known', 'List<AWS::EC2::AvailabilityZone::Name>']
---
name: more ways to forget Ref in a comparison
template:
  Parameters: {Env: {Type: String, Default: prod}}
  Conditions: {Known: !Contains [[prod, dev], Env]}
  Resources:
    A: {Type: T, ForEach: {In: [a], Where: !Contains [!Split [",", Env], !Ref Each]}}
    B: {Type: T, ForEach: {In: [a], Where: !Equals [!Ref Each, "!Ref Env"]}}
    C: {Type: T, ForEach: {In: [a], Where: !Equals [!Ref Each, "${Evn}"]}}
    D: {Type: T, ForEach: {In: [a], Where: !Equals [!Ref Each, Env | lower]}}
    E: {Type: T, ForEach: {In: [a], As: X, Where: !Equals [Each, a]}}
error:
  - 'Conditions.Known: the word Env'
  - 'Resources.A.ForEach.Where: the word Env'
  - 'Resources.B.ForEach.Where: not a function'
  - 'Resources.C.ForEach.Where: parameter named Evn'
  - 'Resources.D.ForEach.Where: the word Env'
  - 'Resources.E.ForEach.Where: the word Each'
---
name: more sources that are slips
template:
  Mappings: {Teams: {web: {N: 1}}}
  Resources:
    A: {Type: T, ForEach: Nmaes | json}
    B: {Type: T, ForEach: "{a: 1, b: 2}"}
    C: {Type: T, ForEach: "${Teams}"}
    D: {Type: T, ForEach: !Ref Teams}
error:
  - 'Resources.A.ForEach: one word Nmaes'
  - 'Resources.B.ForEach: like a JSON'
  - 'Resources.C.ForEach: parameter named Teams'
  - 'Resources.D.ForEach: parameter named Teams'
  - 'Resources.D.ForEach: FindInMap'
---
name: JSON that is split at something else is not cut
template:
  Resources:
    R: {Type: T, Properties: {V: {ForEach: !Split [";", '{"a":1};[ip, user]'], Yield: !Ref Each}, W: {ForEach: !Split [";", "[ip, user]"], Yield: !Ref Each}}}
expect:
  Resources: {R: {Type: T, Properties: {V: ['{"a":1}', "[ip, user]"], W: ["[ip, user]"]}}}
---
name: a Keep key is held against its own level, whatever shapes the others
template:
  Parameters: {L: {Type: CommaDelimitedList, Default: a}}
  Mappings: {M: {a: {Z: [orders, mail]}}}
  Resources:
    A: {Type: T, ForEach: {In: !FindInMap [M, a, Z], ForEach: {In: !Ref L, As: I}, Keep: {ordres: {a: OldA}}}}
    B: {Type: T, ForEach: {In: !Ref L, As: I, ForEach: !FindInMap [M, a, Z, {DefaultValue: !Ref "AWS::NoValue"}], Keep: {a: {ordres: OldB}}}}
    C: {Type: T, ForEach: {In: !Ref L, Chunk: 2, Keep: {a: OldC}}}
error:
  - 'Resources.A.ForEach.Keep.ordres: matches no item'
  - 'Resources.B.ForEach.Keep.a.ordres: matches no item'
  - 'Resources.C.ForEach.Keep.a: matches no item'
---
name: a word that equals the inner variable's name is no use of it
template:
  Resources:
    Net: {Type: T, Count: 2, Properties: {V: [{ForEach: {Like: Net, As: Peer}, Peer: !Ref Net, Note: Peer network}]}}
error: ['Resources.Net.Properties.V.0.Peer: pairs with the outer']
---
name: every copy's event may name an API that is kept under its name
template:
  Resources:
    Api: {Type: "AWS::Serverless::Api", ForEach: {Count: 2, Keep: Api}}
    Fn: {Type: "AWS::Serverless::Function", ForEach: [a], Properties: {Events: {Get: {Properties: {RestApiId: Api}}}}}
expect:
  Resources:
    Api: {Type: "AWS::Serverless::Api"}
    Api2: {Type: "AWS::Serverless::Api"}
    FnA: {Type: "AWS::Serverless::Function", Properties: {Events: {Get: {Properties: {RestApiId: Api}}}}}
---
name: what a filter or a field cannot follow
template:
  Parameters: {J: {Type: String, Default: '{"a": "b"}'}}
  Resources:
    Web: {Type: T, Count: 1}
    R: {Type: T, Properties: {A: !Ref (J | json).a, B: !Ref Web(*) | length, C: !Ref J.a | lower, D: [!Sub "${Web(*).Arn}/*"]}}
error:
  - 'Properties.A: neither a reference'
  - 'Properties.B: Fn::Length'
  - 'Let: {Data: !Ref J | json}, and write Data.a'
  - '!Join [",", !GetAtt Web(*).Arn]'
  - 'For a list item'

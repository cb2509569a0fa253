name: a shared loop pairs its followers, and one follower's Where is its own
template:
  Metadata:
    Owner: platform
    CountMacro:
      Loops:
        Services:
          In: {web: {Table: true}, mail: {}}
          As: Service
  Resources:
    Table: {Type: "AWS::DynamoDB::Table", ForEach: {Like: Services, Where: !Ref Service | has 'Table'}}
    Queue: {Type: "AWS::SQS::Queue", ForEach: {Like: Services}}
    Policy: {Type: "AWS::SQS::QueuePolicy", ForEach: {Like: Services}, Properties: {Queues: [!Ref Queue]}}
expect:
  Metadata: {Owner: platform}
  Resources:
    TableWeb: {Type: "AWS::DynamoDB::Table"}
    QueueMail: {Type: "AWS::SQS::Queue"}
    QueueWeb: {Type: "AWS::SQS::Queue"}
    PolicyMail: {Type: "AWS::SQS::QueuePolicy", Properties: {Queues: [!Ref QueueMail]}}
    PolicyWeb: {Type: "AWS::SQS::QueuePolicy", Properties: {Queues: [!Ref QueueWeb]}}
---
name: a shared value is read outside loops, and holds the parameter that it used
template:
  Parameters:
    Stage: {Type: String, Default: Test}
  Metadata:
    CountMacro:
      Let:
        Host: !Sub "api.${Domain}"
        Domain: !Sub "${Stage | lower}.example.com"
  Resources:
    Topic: {Type: "AWS::SNS::Topic", Properties: {DisplayName: !Ref Host, TopicName: "${Host}"}}
expect:
  Metadata: null
  Resources:
    Topic: {Type: "AWS::SNS::Topic", Properties: {DisplayName: api.test.example.com, TopicName: "${Host}"}}
refuses: [{Stage: Prod}]
---
name: a shared loop is no resource
template:
  Metadata: {CountMacro: {Loops: {Zones: {Count: 2}}}}
  Resources:
    Topic: {Type: "AWS::SNS::Topic", ForEach: !Ref Zones}
error: [Zones, Like]
---
name: a top-level Let says where it belongs
template:
  Let: {Domain: example.com}
  Resources:
    Topic: {Type: "AWS::SNS::Topic"}
error: [Let, Metadata]
---
name: a shared value stands wherever a parameter does
template:
  Metadata:
    CountMacro:
      Let:
        Size: 2
        Main: 2
        Flag: "true"
        Tag1: first
        Base: {Disk: {Size: 8}}
        Arn: !GetAtt Key.Arn
        Ports: {ForEach: {Count: !Ref Size}, Yield: !Ref Each + 80}
  Conditions:
    IsBig: !Equals [!Ref Size, 3]
  Resources:
    Key: {Type: T, Properties: {A: !Ref Base.Disk.Size * Size, B: !GetAtt Base.Disk, C: [0, !Ref Ports], D: !If [!Ref Flag, a, b]}}
    Web: {Type: T, ForEach: {Count: !Ref Size, Where: !Ref Each > 0}, Properties: {A: !Sub "${Arn}/${Each}", B: "${Size | pad 2}"}}
    One: {Type: T, Count: 1, Properties: {A: !Ref "Tag${Each}", B: !Sub "${Tag${Each}}", C: !Sub ["${Size}", {Size: own}]}}
  Outputs:
    Main: {Value: !Ref Web(Main)}
    Size: {Value: !Ref Size}
expect:
  Metadata: null
  Conditions:
    IsBig: !Equals [2, 3]
  Resources:
    Key: {Type: T, Properties: {A: 16, B: {Size: 8}, C: [0, 81, 82], D: a}}
    Web1: {Type: T, Properties: {A: !Sub "${Key.Arn}/1", B: "02"}}
    Web2: {Type: T, Properties: {A: !Sub "${Key.Arn}/2", B: "02"}}
    One1: {Type: T, Properties: {A: first, B: first, C: !Sub ["${Size}", {Size: own}]}}
  Outputs:
    Main: {Value: !Ref Web2}
    Size: {Value: "2"}
---
name: an entry that nothing uses holds no parameter
template:
  Parameters: {Stage: {Type: String, Default: a}, Size: {Type: Number, Default: 1}}
  Metadata: {CountMacro: {Let: {Name: !Ref Stage | upper}, Loops: {Many: {Count: !Ref Size}}}}
  Resources: {A: {Type: T}}
expect: {Metadata: null}
accepts: [{Stage: b}, {Size: 2}]
---
name: shared loops nest and follow each other, and a list needs no keys
template:
  Parameters: {Zones: {Type: CommaDelimitedList, Default: "a,b"}}
  Metadata:
    CountMacro:
      Loops:
        Subnets: {Like: Zones, ForEach: {Count: 1, As: N}}
        Zones: {In: !Ref Zones, As: Zone}
        Rules: [{Port: 1}, {Port: 1}]
  Resources:
    Net: {Type: T, ForEach: {Like: Subnets, Keep: {a: {"1": Old}}}, Properties: {V: !Ref Nat}}
    Nat: {Type: T, ForEach: {Like: Zones}, Properties: {V: [{ForEach: {Like: Rules}, Yield: !Ref Each.Port}]}}
expect:
  Metadata: null
  Resources:
    Old: {Type: T, Properties: {V: !Ref NatA}}
    NetB1: {Type: T, Properties: {V: !Ref NatB}}
    NatA: {Type: T, Properties: {V: [1, 1]}}
    NatB: {Type: T, Properties: {V: [1, 1]}}
refuses: [{Zones: a}]
---
name: a block with neither Let nor Loops is somebody's data
template:
  Metadata: {CountMacro: {Note: x}}
  Resources: {A: {Type: T}}
expect: {}
---
name: another key beside them is a slip
template:
  Metadata: {CountMacro: {Let: [a], Loop: {}}}
  Resources: {A: {Type: T}}
error: ['Metadata.CountMacro.Let: must be a mapping', 'Metadata.CountMacro.Loop: Did you mean Loops']
---
name: a shared name is used once
template:
  Parameters: {P: {Type: String, Default: a}}
  Metadata: {CountMacro: {Let: {P: 1, A: 1, V: 1}, Loops: {B: [a], V: [a]}}}
  Resources: {A: {Type: T}, B: {Type: T}}
error:
  - 'Metadata.CountMacro.Let.P: name of a parameter'
  - 'Metadata.CountMacro.Let.A: name of a parameter or resource'
  - 'Metadata.CountMacro.Loops.B: name of a resource'
  - 'Metadata.CountMacro.Loops.V: name of a value'
---
name: nor may a variable or a copy take it
template:
  Metadata: {CountMacro: {Let: {Zone: 1, B1: 1}}}
  Resources: {A: {Type: T, ForEach: {In: [a], As: Zone}}, B: {Type: T, Count: 1}}
error: ['Resources.A.ForEach.As: name of another', 'Metadata.CountMacro.Let.B1: copy']
---
name: faults in shared entries, used or not
template:
  Metadata: {CountMacro: {Let: {A: !Ref B, B: !Ref A}, Loops: {L: {Like: M}, M: {Like: L}, K: {Count: 1, Keep: X}}}}
  Resources: {R: {Type: T}}
error: ['A -> B -> A', 'L -> M -> L', 'Metadata.CountMacro.Loops.K.Keep: only for looped']
---
name: a shared loop is no resource anywhere, and a shared value needs Sub
template:
  Metadata: {CountMacro: {Let: {D: x}, Loops: {Zones: [a]}}}
  Resources:
    A: {Type: T, DependsOn: Zones, Properties: {V: !Ref Zones(*), W: !Sub "${Zones | length}"}}
    B: {Type: T, Count: 1, Properties: {V: "${D}-${Each}"}}
error:
  - 'Resources.A.DependsOn: Like: Zones'
  - 'Resources.A.Properties.V: Like: Zones'
  - 'Resources.A.Properties.W: Like: Zones'
  - 'Resources.B.Properties.V: !Sub'
---
name: a Keep key must match an item that is written out in the template's Let
template:
  Metadata: {CountMacro: {Let: {Names: [orders, mail]}}}
  Resources: {Q: {Type: T, ForEach: {In: !Ref Names, Keep: {billing: Old}}}}
error: ['Resources.Q.ForEach.Keep.billing: The keys are: orders, mail']
---
name: a Keep key may be absent from a shared value that a parameter shapes
parameters: {More: mail}
template:
  Parameters: {More: {Type: String}}
  Metadata: {CountMacro: {Let: {Names: [orders, !Ref More]}}}
  Resources: {Q: {Type: T, ForEach: {In: !Ref Names, Keep: {billing: Old}}}}
expect:
  Metadata: null
  Resources: {QOrders: {Type: T}, QMail: {Type: T}}
---
name: a parameter that no rule could hold stays a Ref until its value is needed
template:
  Parameters:
    Subnets: {Type: "List<AWS::EC2::Subnet::Id>", Default: "s-1,s-2"}
    Ami: {Type: "AWS::SSM::Parameter::Value<String>", Default: /ami}
    Stage: {Type: String, Default: dev}
  Metadata: {CountMacro: {Let: {Net: {Subnets: !Ref Subnets, Stage: !Ref Stage}, Image: !Ref Ami}}}
  Resources:
    A: {Type: T, Properties: {V: !Ref Net, W: !Ref Image}}
    B: {Type: T, ForEach: !Ref Net.Subnets}
parameters: {Ami: ami-1}
expect:
  Metadata: null
  Resources:
    A: {Type: T, Properties: {V: {Subnets: !Ref Subnets, Stage: dev}, W: !Ref Ami}}
    BS1: {Type: T}
    BS2: {Type: T}

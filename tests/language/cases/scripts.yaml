name: a launch template's signal follows the group that it pairs with
template:
  Resources:
    Launch:
      Type: T
      ForEach: [blue-pool]
      Properties:
        A: "cfn-init --resource Launch; cfn-signal -e 0 -r Group; zip x -r Group"
        B: !Sub "cfn-signal --stack ${AWS::StackName} --resource=Group"
        C: !Join ["", ["cfn-signal --resource ", Group, "\n"]]
        D: [cfn-signal, --resource, Group]
        E: path=Resources.Group.Metadata
    Group: {Type: T, ForEach: {Like: Launch}}
expect:
  Resources:
    LaunchBluePool:
      Type: T
      Properties:
        A: "cfn-init --resource LaunchBluePool; cfn-signal -e 0 -r GroupBluePool; zip x -r Group"
        B: !Sub "cfn-signal --stack ${AWS::StackName} --resource=GroupBluePool"
        C: !Join ["", ["cfn-signal --resource ", GroupBluePool, "\n"]]
        D: [cfn-signal, --resource, GroupBluePool]
        E: path=Resources.GroupBluePool.Metadata
    GroupBluePool: {Type: T}
---
name: one script cannot signal several copies
template:
  Resources:
    A: {Type: T, Properties: {V: "cfn-signal --resource Group"}}
    B: {Type: T, Properties: {V: !Join [" ", [cfn-signal, -r, Group]]}}
    C: {Type: T, Count: 3, Properties: {V: !Sub "cfn-signal\t-rGroup\n"}}
    Group: {Type: T, Count: 2}
error:
  - such as Group1
  - 'Resources.A.Properties.V: This script names Group'
  - 'Resources.B.Properties.V.Fn::Join.1.2: This script names Group'
  - 'Resources.C.Properties.V: This script names Group'
---
name: outside loops a script means the kept copy, and other words stay
template:
  Resources:
    Launch: {Type: T, Properties: {V: "${Each} cfn-signal --resource Group; cp -r Group x; tool --resource G''roup"}}
    Group: {Type: T, ForEach: {Count: 2, Keep: Group}}
expect:
  Resources:
    Launch: {Type: T, Properties: {V: "${Each} cfn-signal --resource Group; cp -r Group x; tool --resource G''roup"}}
    Group: {Type: T}
    Group2: {Type: T}

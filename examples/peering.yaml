AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: A VPC with a nested stack per zone, and peerings and routes that one parameter switches on and off.
Metadata:
  # W2001: once expanded, a parameter that only loops read looks unused. W3002: sam deploy uploads the nested template.
  cfn-lint: {config: {ignore_checks: [W2001, W3002]}}

Parameters:
  EnablePeering:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
  PeerCidrs:
    Type: String
    Default: 10.1.0.0/16,10.2.0.0/16
    MinLength: 1
    Description: The address range of each peer VPC to create, separated by commas.
  ZoneCount:
    Type: Number
    Default: 2
    MinValue: 1

Conditions:
  Peered: !Equals [!Ref EnablePeering, "true"]

Resources:
  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: 10.0.0.0/16

  PeerVpc:
    Type: AWS::EC2::VPC
    ForEach: !Ref PeerCidrs  # PeerVpc10x1x0x0x16, ...
    Properties:
      CidrBlock: !Ref Each

  PeerRouteTable:
    Type: AWS::EC2::RouteTable
    ForEach: {Like: PeerVpc}
    Properties:
      VpcId: !Ref PeerVpc

  Peering:
    Type: AWS::EC2::VPCPeeringConnection
    Condition: Peered
    ForEach: {Like: PeerVpc}
    Properties:
      VpcId: !Ref Vpc
      PeerVpcId: !Ref PeerVpc

  ReturnRoute:
    Type: AWS::EC2::Route
    Condition: Peered
    ForEach: {Like: PeerVpc}
    Properties:
      RouteTableId: !Ref PeerRouteTable
      DestinationCidrBlock: !GetAtt Vpc.CidrBlock
      VpcPeeringConnectionId: !Ref Peering

  Zone:
    Type: AWS::CloudFormation::Stack
    Count: !Ref ZoneCount
    Properties:
      TemplateURL: peering-zone.yaml
      Parameters:
        VpcId: !Ref Vpc
        AvailabilityZone: !Select [!Ref Each::Index, !GetAZs ""]
        Cidr: 10.0.${Each}.0/24
        EnablePeering: !Ref EnablePeering
        PeerCidrs: !Ref PeerCidrs
        PeeringIds: !Join [",", !Ref Peering(*)]  # Blank when peering is off.

Outputs:
  SubnetIds:
    Value: !Join [",", !GetAtt Zone(*).Outputs.SubnetId]
  PeeringId:  # Each copy takes its peering's condition.
    ForEach: {Like: PeerVpc}
    Value: !Ref Peering

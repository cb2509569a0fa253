AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: One zone of peering.yaml, with a subnet and a route to each peer.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  VpcId:
    Type: AWS::EC2::VPC::Id
  AvailabilityZone:
    Type: AWS::EC2::AvailabilityZone::Name
  Cidr:
    Type: String
  EnablePeering:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
  PeerCidrs:
    Type: CommaDelimitedList
    Default: 10.1.0.0/16,10.2.0.0/16
  PeeringIds:
    Type: CommaDelimitedList
    Description: One for each of PeerCidrs, in the same order.

Resources:
  Subnet:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref VpcId
      AvailabilityZone: !Ref AvailabilityZone
      CidrBlock: !Ref Cidr

  RouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId: !Ref VpcId

  Association:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId: !Ref Subnet
      RouteTableId: !Ref RouteTable

  # The loop is over the ranges, since the peerings' IDs do not exist yet when the parent's change set is made.
  Route:
    Type: AWS::EC2::Route
    ForEach:
      In: !Ref PeerCidrs
      Where: !Equals [!Ref EnablePeering, "true"]
    Properties:
      RouteTableId: !Ref RouteTable
      DestinationCidrBlock: !Ref Each
      VpcPeeringConnectionId: !Select [!Ref Each::Index, !Ref PeeringIds]

Outputs:
  SubnetId:
    Value: !Ref Subnet

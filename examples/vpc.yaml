AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: A VPC with a public subnet, a private subnet and a NAT gateway in each of three zones.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  ZoneCount: {Type: Number, Default: 3, MinValue: 1, MaxValue: 6}

Resources:
  Vpc:
    Type: AWS::EC2::VPC
    Properties: {CidrBlock: 10.0.0.0/16, EnableDnsHostnames: true}
  Gateway:
    Type: AWS::EC2::InternetGateway
  Attachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref Gateway}

  Subnet:  # Subnet1Public, Subnet1Private, Subnet2Public, ...
    Type: AWS::EC2::Subnet
    ForEach:
      Count: !Ref ZoneCount
      As: Zone
      ForEach:
        In: [public, private]
        As: Tier
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [!Ref Zone::Index, !GetAZs ""]
      CidrBlock: 10.0.${Tier::Index * 128 + Zone::Index * 16}.0/20
      MapPublicIpOnLaunch: !Ref Tier == 'public'
      Tags:
        - {Key: Name, Value: !Sub "${AWS::StackName}-${Tier}-${Zone}"}
  RouteTable:
    Type: AWS::EC2::RouteTable
    ForEach: {Like: Subnet}
    Properties: {VpcId: !Ref Vpc}
  Association:
    Type: AWS::EC2::SubnetRouteTableAssociation
    ForEach: {Like: Subnet}
    Properties: {SubnetId: !Ref Subnet, RouteTableId: !Ref RouteTable}

  NatAddress:
    Type: AWS::EC2::EIP
    Count: !Ref ZoneCount
    DependsOn: Attachment
    Properties: {Domain: vpc}
  Nat:
    Type: AWS::EC2::NatGateway
    Count: !Ref ZoneCount
    Properties:
      AllocationId: !GetAtt NatAddress.AllocationId
      SubnetId: !Ref Subnet(Each)(public)

  PublicRoute:
    Type: AWS::EC2::Route
    Count: !Ref ZoneCount
    DependsOn: Attachment
    Properties:
      RouteTableId: !Ref RouteTable(Each)(public)
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref Gateway
  PrivateRoute:
    Type: AWS::EC2::Route
    Count: !Ref ZoneCount
    Properties:
      RouteTableId: !Ref RouteTable(Each)(private)
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !Ref Nat

Outputs:
  VpcId:
    Value: !Ref Vpc
  PublicSubnetIds:
    Value: !Join [",", !Ref Subnet(*)(public)]
  PrivateSubnetIds:
    Value: !Join [",", !Ref Subnet(*)(private)]

AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: One broker in each of your subnets, and any number of workers spread over a list of subnets.
Metadata:
  # Once expanded, a parameter that only loops read looks unused, and a zone taken from it looks hard-coded.
  cfn-lint: {config: {ignore_checks: [W2001, W3010]}}

# The default subnet IDs are for previews. Deploy with your own.
Parameters:
  BrokerSubnets:
    Type: CommaDelimitedList
    Default: subnet-0000000a:us-east-1a,subnet-0000000b:us-east-1b,subnet-0000000c:us-east-1c
    Description: Each subnet with its zone, as subnet-id:zone.
  WorkerSubnets:
    Type: List<AWS::EC2::Subnet::Id>
    Default: subnet-0000000a,subnet-0000000b
  WorkerCount:
    Type: Number
    Default: 3
  ImageId:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64

Resources:
  # A broker is named after its subnet, so removing one subnet touches no other broker.
  Broker:
    Type: AWS::EC2::Instance
    ForEach:
      In: !Ref BrokerSubnets
      Let:
        Subnet: !Select [0, !Split [":", !Ref Each]]
        Zone: !Select [1, !Split [":", !Ref Each]]
      Key: !Ref Subnet
    Properties:
      ImageId: !Ref ImageId
      InstanceType: t3.micro
      SubnetId: !Ref Subnet
      AvailabilityZone: !Ref Zone

  # Workers take the subnets in turn. Changing WorkerCount moves none; changing WorkerSubnets can replace them.
  Worker:
    Type: AWS::EC2::Instance
    Count: !Ref WorkerCount
    Properties:
      ImageId: !Ref ImageId
      InstanceType: t3.micro
      SubnetId: {Each::Cycle: !Ref WorkerSubnets}

Outputs:
  BrokerIps:
    Value: !Join [",", !GetAtt Broker(*).PrivateIp]
  WorkerIds:
    Value: !Join [",", !Ref Worker(*)]

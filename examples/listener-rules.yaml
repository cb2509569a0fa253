AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: An internal load balancer with a rule and a target group per service, in front of any number of servers.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  Services:
    Type: CommaDelimitedList
    Default: api,admin,search
    Description: Priorities and ports follow the order, so add a service at the end.
  ServerCount:
    Type: Number
    Default: 2
    MinValue: 1
  VpcId:
    Type: AWS::EC2::VPC::Id
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Subnets of that VPC, in at least two zones.
  ImageId:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64

# The servers and the load balancer share the VPC's default security group.
Resources:
  Server:
    Type: AWS::EC2::Instance
    Count: !Ref ServerCount
    Properties:
      ImageId: !Ref ImageId
      InstanceType: t3.micro
      SubnetId: !Select [!Ref Each::Index % 2, !Ref SubnetIds]

  Balancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Scheme: internal
      Subnets: !Ref SubnetIds

  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref Balancer
      Protocol: HTTP
      Port: 80
      DefaultActions:
        - {Type: fixed-response, FixedResponseConfig: {StatusCode: "404"}}

  TargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    ForEach: {In: !Ref Services, As: Service}
    Properties:
      VpcId: !Ref VpcId
      Protocol: HTTP
      Port: !Ref 8000 + Service::Index
      Targets:
        - ForEach: {Like: Server}
          Id: !Ref Server

  Rule:
    Type: AWS::ElasticLoadBalancingV2::ListenerRule
    ForEach: {Like: TargetGroup}
    Properties:
      ListenerArn: !Ref Listener
      Priority: !Ref Service::Number * 10
      Conditions:
        - Field: path-pattern
          Values: ["/${Service}/*"]
      Actions:
        - {Type: forward, TargetGroupArn: !Ref TargetGroup}

Outputs:
  Url:
    Value: !Sub http://${Balancer.DNSName}

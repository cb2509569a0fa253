AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: Any number of web servers in the default VPC, each with an Elastic IP.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  InstanceCount:
    Type: Number
    Default: 2
  InstanceType:
    Type: String
    Default: t3.micro
  ImageId:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64

Resources:
  Firewall:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: HTTP from anywhere
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 0.0.0.0/0}

  Web:
    Type: AWS::EC2::Instance
    Count: !Ref InstanceCount  # Web1, Web2, ...
    CreationPolicy:
      ResourceSignal: {Timeout: PT10M}
    Metadata:
      AWS::CloudFormation::Init:
        config:
          packages:
            yum: {nginx: []}
          files:
            /usr/share/nginx/html/index.html:
              content: This is server ${Each}.
          services:
            systemd:
              nginx: {enabled: true, ensureRunning: true}
    Properties:
      ImageId: !Ref ImageId
      InstanceType: !Ref InstanceType
      SecurityGroupIds: [!GetAtt Firewall.GroupId]
      Tags:
        - {Key: Name, Value: "web-${Each}"}
      # In each copy, "--resource Web" becomes that copy's name.
      UserData:
        Fn::Base64: !Sub |
          #!/bin/bash
          dnf install -y aws-cfn-bootstrap
          /opt/aws/bin/cfn-init --stack ${AWS::StackName} --resource Web --region ${AWS::Region}
          /opt/aws/bin/cfn-signal -e $? --stack ${AWS::StackName} --resource Web --region ${AWS::Region}

  Address:
    Type: AWS::EC2::EIP
    Count: !Ref InstanceCount
    Properties:
      Domain: vpc
      InstanceId: !Ref Web  # Address2 gets Web2.

Outputs:
  InstanceIds:
    Value: !Join [",", !Ref Web(*)]
  PublicIps:
    Value: !Join [",", !Ref Address(*)]

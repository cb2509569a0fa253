AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: An Auto Scaling group of Spot instances in the default VPC, with any list of instance types.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  InstanceTypes:
    Type: String
    Default: m5.large,m5a.large,m6i.large
    MinLength: 1
    Description: From 1 to 40 instance types, separated by commas.
  ImageId:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64

Resources:
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: !Ref ImageId

  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      MinSize: "1"
      MaxSize: "4"
      AvailabilityZones: !GetAZs ""
      MixedInstancesPolicy:
        InstancesDistribution:
          OnDemandPercentageAboveBaseCapacity: 0
          SpotAllocationStrategy: price-capacity-optimized
        LaunchTemplate:
          LaunchTemplateSpecification:
            LaunchTemplateId: !Ref LaunchTemplate
            Version: !GetAtt LaunchTemplate.LatestVersionNumber
          Overrides:
            - ForEach: !Ref InstanceTypes  # One list item per type.
              InstanceType: !Ref Each

Outputs:
  GroupName:
    Value: !Ref Group

AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: CountMacro, a CloudFormation macro that adds Count and ForEach to templates.

Parameters:
  Runtime:
    Type: String
    Default: python3.13
    AllowedValues: [python3.11, python3.12, python3.13, python3.14]
    Description: The function's Python. sam build needs the same version on PATH.
  MacroName:
    Type: String
    Default: CountMacro
    AllowedPattern: ^(?!Count$|Explode$)[A-Za-z0-9-]+$
    ConstraintDescription: must be letters, digits and hyphens; for Count and Explode, set RegisterSampleNames
    Description: The name that templates list under Transform.
  FunctionName:
    Type: String
    Default: ""
    AllowedPattern: ^[A-Za-z0-9_-]{0,64}$
    ConstraintDescription: must be blank, or up to 64 letters, digits, hyphens and underscores
    Description: One name for the function in every region, for other accounts to point at. Blank lets CloudFormation choose.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long the function's log lines are kept.
  Metrics:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether the function publishes CloudWatch metrics.
  PinParameters:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether a result gets a rule that refuses other values of the parameters that shaped it.
  OrganizationId:
    Type: String
    Default: ""
    AllowedPattern: ^(o-[a-z0-9]{10,32})?$
    ConstraintDescription: must be blank or an organization ID such as o-a1b2c3d4e5
    Description: An AWS organization whose accounts may invoke the function. Blank means this account only.
  RegisterSampleNames:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Also register the function as Count and Explode, in place of AWS's sample macros. Remove those first.

Conditions:
  PublishesMetrics: !Equals [!Ref Metrics, "true"]
  IsNamed: !Not [!Equals [!Ref FunctionName, ""]]
  IsShared: !Not [!Equals [!Ref OrganizationId, ""]]
  ReplacesSamples: !Equals [!Ref RegisterSampleNames, "true"]

Resources:
  LogGroup:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}
      RetentionInDays: !Ref LogRetentionDays

  # Metrics travel inside log lines, so they need no permission of their own.
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: WriteLogs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn

  Function:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !If [IsNamed, !Ref FunctionName, !Ref AWS::NoValue]
      Description: Expands Count and ForEach in CloudFormation templates.
      CodeUri: macro/
      Handler: count_macro.handler.handler
      Runtime: !Ref Runtime
      Architectures: [arm64]
      MemorySize: 512
      Timeout: 60
      Role: !GetAtt Role.Arn
      LoggingConfig:
        LogGroup: !Ref LogGroup
      Environment:
        Variables:
          POWERTOOLS_METRICS_DISABLED: !If [PublishesMetrics, "false", "true"]
          PIN_PARAMETERS: !Ref PinParameters

  OrganizationPermission:
    Type: AWS::Lambda::Permission
    Condition: IsShared
    Properties:
      FunctionName: !GetAtt Function.Arn
      Action: lambda:InvokeFunction
      Principal: "*"
      PrincipalOrgID: !Ref OrganizationId

  Macro:
    Type: AWS::CloudFormation::Macro
    Properties:
      Name: !Ref MacroName
      Description: Count and ForEach for resources, outputs, conditions and list items.
      FunctionName: !GetAtt Function.Arn

  CountSample:
    Type: AWS::CloudFormation::Macro
    Condition: ReplacesSamples
    Properties:
      Name: Count
      Description: CountMacro, for templates written for AWS's Count sample.
      FunctionName: !GetAtt Function.Arn

  ExplodeSample:
    Type: AWS::CloudFormation::Macro
    Condition: ReplacesSamples
    Properties:
      Name: Explode
      Description: CountMacro, for templates written for AWS's Explode sample.
      FunctionName: !GetAtt Function.Arn

Outputs:
  MacroName:
    Description: The name to list under Transform.
    Value: !Ref MacroName
  Version:
    Description: The version of the function's code.
    Value: 0.2.0  # A test keeps this equal to count_macro/version.py.
  FunctionArn:
    Description: What a macro in another account points at.
    Value: !GetAtt Function.Arn
  LogGroupName:
    Description: Where each expansion is logged.
    Value: !Ref LogGroup

AWSTemplateFormatVersion: "2010-09-09"
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Description: A queue, a function and an alarm for each service in services.yaml, and a table for some.

Parameters:
  Stage:
    Type: String
    Default: dev
    AllowedValues: [dev, prod]

Metadata:
  CountMacro:
    Let:
      BaseEnv: {STAGE: !Ref Stage, LOG_LEVEL: info}
    Loops:
      Services:
        In: !Transform {Name: AWS::Include, Parameters: {Location: services.yaml}}
        As: Service
        Defaults: {Memory: 256, Timeout: 10, MostAge: 300, Table: false, Env: {}, dev: {}, prod: {}}
        Fields:
          Memory: {Type: Number, MinValue: 128, MaxValue: 10240}
          Timeout: {Type: Number, MinValue: 1, MaxValue: 900}
          MostAge: {Type: Number, MinValue: 60}  # How many seconds a message may wait before the alarm.
          Table: {AllowedValues: [true, false]}
          Env: {}
          dev: {}
          prod: {}
        Let:
          InStage: !Ref Service | get Stage
          Settings: !Ref Service | merge InStage

Resources:
  Queue:
    Type: AWS::SQS::Queue
    ForEach: {Like: Services}
    Properties:
      VisibilityTimeout: !Ref Settings.Timeout * 6

  Table:
    Type: AWS::Serverless::SimpleTable
    ForEach: {Like: Services, Where: !Ref Settings.Table}
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain

  Worker:
    Type: AWS::Serverless::Function
    ForEach:
      Like: Services
      Let:
        OwnEnv: {TABLE: !If [!Ref Settings.Table, !Ref Table, !Ref AWS::NoValue]}
    Properties:
      Runtime: python3.13
      Handler: index.handler
      MemorySize: !Ref Settings.Memory
      Timeout: !Ref Settings.Timeout
      InlineCode: |
        def handler(event, context):
            print(len(event["Records"]), "messages")
      Environment:
        Variables: !Ref BaseEnv | merge OwnEnv | merge Settings.Env
      Policies: !If [!Ref Settings.Table, [DynamoDBCrudPolicy: {TableName: !Ref Table}], !Ref AWS::NoValue]
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn

  Alarm:
    Type: AWS::CloudWatch::Alarm
    ForEach: {Like: Services}
    Properties:
      AlarmDescription: Messages for ${Service::Key} wait too long.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: !GetAtt Queue.QueueName
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 3
      Threshold: !Ref Settings.MostAge
      ComparisonOperator: GreaterThanThreshold

Transform: CountMacro
Description: A table, a queue and an alarm for each tenant of one stage. The tenants are in tenants.yaml.

Parameters:
  Stage:
    Type: String
    AllowedValues: [dev, staging, prod]

Metadata:
  CountMacro:
    Loops:
      Tenants:
        In: !Transform {Name: AWS::Include, Parameters: {Location: tenants.yaml}}
        As: Tenant
        Defaults:
          Stages: [dev, staging, prod]
          Backlog: 100
        Fields:
          Stages: {Type: List, AllowedValues: [dev, staging, prod]}
          Backlog: {Type: Number, MinValue: 1}
        Where: !Ref Tenant.Stages | contains Stage

Resources:
  Alerts:
    Type: AWS::SNS::Topic

  Table:
    Type: AWS::DynamoDB::Table
    ForEach: {Like: Tenants}
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]

  Jobs:
    Type: AWS::SQS::Queue
    ForEach: {Like: Tenants}
    Properties:
      QueueName: !Sub ${Stage}-${Tenant::Key}-jobs
      MessageRetentionPeriod: 86400

  Backlog:
    Type: AWS::CloudWatch::Alarm
    ForEach: {Like: Tenants}
    Properties:
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt Jobs.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 5
      Threshold: !Ref Tenant.Backlog
      ComparisonOperator: GreaterThanThreshold
      AlarmActions: [!Ref Alerts]

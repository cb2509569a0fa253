AWSTemplateFormatVersion: "2010-09-09"
Transform: CountMacro
Description: A queue, a dead-letter queue and an alarm for each record of a mapping.
Metadata:
  # Once expanded, a parameter or mapping that only loops read looks unused.
  cfn-lint: {config: {ignore_checks: [W2001, W7001]}}

Parameters:
  Stage:
    Type: String
    Default: prod
    AllowedValues: [prod, test]

Mappings:
  Queues:
    orders: {Timeout: 120, Attempts: 10}
    emails: {Timeout: 30}
    reports: {Timeout: 900, Attempts: 2, OnlyIn: prod}

Resources:
  Queue:
    Type: AWS::SQS::Queue
    ForEach:
      In: !FindInMap [Queues]
      Defaults: {Attempts: 5, OnlyIn: any}
      Where: !Contains [[any, !Ref Stage], !Ref Each.OnlyIn]
    Properties:
      VisibilityTimeout: !Ref Each.Timeout
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetters.Arn
        maxReceiveCount: !Ref Each.Attempts

  DeadLetters:
    Type: AWS::SQS::Queue
    ForEach: {Like: Queue}
    Properties:
      MessageRetentionPeriod: 1209600

  Alerts:
    Type: AWS::SNS::Topic

  Alarm:
    Type: AWS::CloudWatch::Alarm
    ForEach: {Like: Queue}
    Properties:
      AlarmDescription: A message for ${Each::Key} failed ${Each.Attempts} times.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - {Name: QueueName, Value: !GetAtt DeadLetters.QueueName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alerts]

Outputs:
  QueueUrl:
    ForEach: {Like: Queue}
    Value: !Ref Queue

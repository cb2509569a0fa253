AWSTemplateFormatVersion: "2010-09-09"
Transform: [CountMacro, AWS::Serverless-2016-10-31]  # CountMacro goes first.
Description: A queue for each name in a list, and a SAM function that reads it.
Metadata:
  cfn-lint: {config: {ignore_checks: [W2001]}}  # Once expanded, a parameter that only loops read looks unused.

Parameters:
  QueueNames:
    Type: CommaDelimitedList
    Default: orders,invoices,emails

Resources:
  Queue:
    Type: AWS::SQS::Queue
    ForEach: !Ref QueueNames  # QueueOrders, ...
    Properties:
      VisibilityTimeout: 60

  Reader:
    Type: AWS::Serverless::Function
    ForEach: {Like: Queue}
    Properties:
      Runtime: python3.13
      Handler: index.handler
      Timeout: 10
      InlineCode: |
        import os

        def handler(event, context):
            print(len(event["Records"]), "messages from", os.environ["QUEUE_NAME"])
      Environment:
        Variables:
          QUEUE_NAME: !Ref Each
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn  # ReaderOrders gets QueueOrders.

Outputs:
  QueueUrl:
    ForEach: {Like: Queue}
    Value: !Ref Queue

# A team's own stack: a table, with its stream attached to tablewise. tablewise needs no change.
AWSTemplateFormatVersion: "2010-09-09"

Parameters:
  TablewiseFailureQueue:
    Type: AWS::SSM::Parameter::Value<String>
    Default: /tablewise/prod/failure-queue-arn

Resources:
  Orders:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: orders
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      StreamSpecification:
        StreamViewType: NEW_AND_OLD_IMAGES

  OrdersHotKeys:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: { Fn::GetAtt: [Orders, StreamArn] }
      FunctionName: tablewise-prod-stream
      StartingPosition: LATEST
      TumblingWindowInSeconds: 60
      BatchSize: 10000
      MaximumBatchingWindowInSeconds: 10
      ParallelizationFactor: 1
      MaximumRetryAttempts: 10000
      DestinationConfig:
        OnFailure:
          Destination: { Ref: TablewiseFailureQueue }

# Lambda takes code only from its own Region, so deploy this once in each, in any one account.
AWSTemplateFormatVersion: "2010-09-09"

Parameters:
  CodeBucket:
    Type: String
    Description: The bucket's name, without the hyphen and Region that are added to it.
  OrganizationId:
    Type: String
    AllowedPattern: o-[a-z0-9]+

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketName: { Fn::Sub: "${CodeBucket}-${AWS::Region}" }

  Readers:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: { Ref: Bucket }
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: "*"
            Action: s3:GetObject
            Resource: { Fn::Sub: "${Bucket.Arn}/*" }
            Condition:
              StringEquals:
                aws:PrincipalOrgID: { Ref: OrganizationId }

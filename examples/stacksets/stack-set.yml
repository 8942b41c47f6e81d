# Rolls tablewise out to every account of some organisational units, and to those that join later.
# Deploy it in the management account, which StackSets leave out: give that one a plain stack.
AWSTemplateFormatVersion: "2010-09-09"

Parameters:
  CodeBucket:
    Type: String
    Description: As given to code-bucket.yml.
  CodePrefix:
    Type: String
    Description: The folder that the package was copied to. Use a new one for each version, so that the set is updated.
    AllowedPattern: .+/
  OrganizationalUnitIds:
    Type: CommaDelimitedList
  Regions:
    Type: CommaDelimitedList
  CentralTopicArn:
    Type: String
    Description: The SNS topic for every account's alerts. Its policy must let the organisation publish.
  PermissionsBoundary:
    Type: String
    Description: The name of a policy that every account has.
    Default: ""
  Configuration:
    Type: String
    Description: The text of tablewise.yml.
    Default: "{}"

Resources:
  Tablewise:
    Type: AWS::CloudFormation::StackSet
    Properties:
      StackSetName: tablewise
      PermissionModel: SERVICE_MANAGED
      AutoDeployment: { Enabled: true, RetainStacksOnAccountRemoval: false }
      Capabilities: [CAPABILITY_IAM]
      TemplateURL:
        Fn::Sub: https://${CodeBucket}-${AWS::Region}.s3.${AWS::Region}.${AWS::URLSuffix}/${CodePrefix}template.json
      StackInstancesGroup:
        - DeploymentTargets:
            OrganizationalUnitIds: { Ref: OrganizationalUnitIds }
          Regions: { Ref: Regions }
      Parameters:
        - { ParameterKey: CodeBucket, ParameterValue: { Ref: CodeBucket } }
        - { ParameterKey: CodeBucketPerRegion, ParameterValue: "true" }
        - { ParameterKey: CodePrefix, ParameterValue: { Ref: CodePrefix } }
        - { ParameterKey: CentralTopicArn, ParameterValue: { Ref: CentralTopicArn } }
        - { ParameterKey: PermissionsBoundary, ParameterValue: { Ref: PermissionsBoundary } }
        - { ParameterKey: Configuration, ParameterValue: { Ref: Configuration } }

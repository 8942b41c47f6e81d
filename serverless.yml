# Use `npm run package` or `npm run deploy`. They check tablewise.yml, bundle the functions, and write
# .build/stack.json from infra/ before this file is read.
service: tablewise
frameworkVersion: ">=3.38.0 <5"
configValidationMode: error

provider:
  name: aws
  runtime: nodejs24.x
  architecture: arm64
  stage: ${opt:stage, 'prod'}
  region: ${file(./.build/stack.json):region}
  deploymentMethod: direct
  versionFunctions: false
  logRetentionInDays: ${file(./.build/stack.json):logRetentionDays}
  environment: ${file(./.build/stack.json):environment}

package:
  individually: true
  excludeDevDependencies: false
  patterns: ["!**"]

# A role given by its logical id would add a DependsOn that cfn-lint reports as redundant.
functions:
  stream:
    description: Summarises each shard's writes, minute by minute
    handler: .build/functions/stream.handler
    package: { patterns: [.build/functions/stream.mjs] }
    role: { Fn::Sub: "${StreamRole.Arn}" }
    memorySize: 256
    timeout: 30
    # Its event source mappings depend on tablewise.yml: see infra/resources.ts.

  heat:
    description: Finds the hot keys in one table's summaries, when watch asks
    handler: .build/functions/heat.handler
    package: { patterns: [.build/functions/heat.mjs] }
    role: { Fn::Sub: "${HeatRole.Arn}" }
    memorySize: 1769 # A whole core.
    timeout: 30

  watch:
    description: Judges hot keys and throttles, and sends alerts
    handler: .build/functions/watch.handler
    package: { patterns: [.build/functions/watch.mjs] }
    role: { Fn::Sub: "${WatchRole.Arn}" }
    memorySize: 1024
    timeout: 55 # Under its lease, so that two runs never overlap.
    events:
      - schedule: rate(1 minute)

  survey:
    description: Discovers tables and checks their capacity
    handler: .build/functions/survey.handler
    package: { patterns: [.build/functions/survey.mjs] }
    role: { Fn::Sub: "${SurveyRole.Arn}" }
    memorySize: 512
    timeout: 900
    events:
      - schedule: rate(1 hour)

  advise:
    description: Works out one table's capacity advice
    handler: .build/functions/advise.handler
    package: { patterns: [.build/functions/advise.mjs] }
    role: { Fn::Sub: "${AdviseRole.Arn}" }
    memorySize: 1024
    timeout: 300
    events:
      - sqs:
          arn: { Fn::GetAtt: [AdviceQueue, Arn] }
          batchSize: 1
          maximumConcurrency: 2 # Leaves CloudWatch's read quota to the account's other users.
          functionResponseType: ReportBatchItemFailures

  relay:
    description: Passes the stack's own alarms on to every destination
    handler: .build/functions/relay.handler
    package: { patterns: [.build/functions/relay.mjs] }
    role: { Fn::Sub: "${RelayRole.Arn}" }
    memorySize: 256
    timeout: 30
    events:
      - sqs:
          arn: { Fn::GetAtt: [RelayQueue, Arn] }
          batchSize: 1

resources: ${file(./.build/stack.json):resources}

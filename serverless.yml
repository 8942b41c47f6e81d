# Use `npm run package` or `npm run deploy`. They check tablewise.yml, bundle the functions, and write
# .build/stack.json before this file is read. The stack is defined in infra/, as is that of `tablewise package`.
service: tablewise
frameworkVersion: ">=3.38.0 <5"
configValidationMode: error

provider:
  name: aws
  runtime: ${file(./.build/stack.json):runtime.name}
  architecture: ${file(./.build/stack.json):runtime.architecture}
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

functions: ${file(./.build/stack.json):functions}

resources: ${file(./.build/stack.json):resources}

import { ownerOf } from '../../shared/descriptions/owner.ts';

const inStack = (logicalId, rest, stack = 'shop-prod') => ({
  'aws:cloudformation:stack-name': stack,
  'aws:cloudformation:logical-id': logicalId,
  ...rest,
});

test.each([
  [inStack('Orders'), 'CloudFormation', 'cloudFormation'],
  [inStack('Orders20240101'), 'CloudFormation', 'cloudFormation'],
  [inStack('Orders', { ManagedBy: 'terraform' }), 'CloudFormation', 'cloudFormation'],
  [inStack('OrdersTable315BB997'), 'CDK', 'cdk'],
  [inStack('Orders', { 'managed-by': 'AWS CDK' }), 'CDK', 'cdk'],
  [inStack('Orders', { 'aws-cdk:id': 'x' }), 'CDK', 'cdk'],
  [inStack('Orders', { STAGE: 'prod' }), 'Serverless Framework', 'cloudFormation'],
  [inStack('Orders', { 'lambda:createdBy': 'SAM' }), 'SAM', 'cloudFormation'],
])("a stack's table is owned by that stack: %j", (tags, tool, dialect) => {
  expect(ownerOf(tags)).toEqual({
    tool,
    dialect,
    stack: 'shop-prod',
    logicalId: tags['aws:cloudformation:logical-id'],
  });
});

test.each([
  [{ ManagedBy: 'Terraform' }, 'Terraform'],
  [{ managed_by: ' terragrunt' }, 'Terraform'],
  [{ 'acme:iac-tool': 'cdktf' }, 'Terraform'],
  [{ Terraform: 'true' }, 'Terraform'],
  [{ tf_workspace: 'prod' }, 'Terraform'],
  [{ Provisioner: 'OpenTofu' }, 'OpenTofu'],
  [{ 'pulumi:project': 'shop' }, 'Pulumi'],
  [{ ManagedBy: 'serverless' }, 'Serverless Framework'],
  [{ ManagedBy: 'CloudFormation' }, 'CloudFormation'],
])('a tag can name the tool: %j', (tags, tool) => expect(ownerOf(tags).tool).toBe(tool));

test.each([
  [null],
  [{}],
  [{ Terraform: 'false' }],
  [{ ManagedBy: 'not terraform' }],
  [{ CreatedBy: 'Sam' }],
  [{ team: 'terraform' }],
  [{ serverless: 'true', STAGE: 'prod' }],
])('other tags show no owner: %j', (tags) => expect(ownerOf(tags)).toBeNull());

test('a logical id that CloudFormation could not have set is not used', () => {
  expect(ownerOf(inStack("a'); drop()")).logicalId).toBeNull();
});

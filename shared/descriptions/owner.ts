// Which code owns a table, as far as its tags show.

import type { CodeOwner } from '../model/code.ts';

type Tool = Pick<CodeOwner, 'tool' | 'dialect'>;

const CLOUDFORMATION: Tool = { tool: 'CloudFormation', dialect: 'cloudFormation' };
const CDK: Tool = { tool: 'CDK', dialect: 'cdk' };
const SERVERLESS: Tool = { tool: 'Serverless Framework', dialect: 'cloudFormation' };

/** Each by how a tag's name or value starts. Pulumi and Crossplane take their settings from Terraform's provider. */
const TOOLS: [RegExp, Tool][] = [
  [/^(terraform|terragrunt|cdktf|tf(?![a-z]))/i, { tool: 'Terraform', dialect: 'terraform' }],
  [/^(open.?)?tofu/i, { tool: 'OpenTofu', dialect: 'terraform' }],
  [/^pulumi/i, { tool: 'Pulumi', dialect: 'terraform' }],
  [/^crossplane/i, { tool: 'Crossplane', dialect: 'terraform' }],
  [/^(aws.?)?cdk(?!8)/i, CDK],
  [/^(serverless.?framework|sls$)/i, SERVERLESS],
  // "Sam" is more likely a colleague.
  [/^(SAM$|(aws|AWS).?(sam|SAM)\b|serverlessrepo:)/, { tool: 'SAM', dialect: 'cloudFormation' }],
  [/^(aws.?)?(cloudformation|cfn(?![a-z]))/i, CLOUDFORMATION],
];

/** The names of tags whose value is a tool, such as ManagedBy or app:iac-tool, without their punctuation. */
const NAMES_A_TOOL = /((managed|created|provisioned|deployed|built|maintained)(by|with|via)|provisioner|iac|tool)$/i;
const DENIES = /^(false|no|0|off|none)$/i;

const toolIn = (text: string): Tool | undefined => TOOLS.find(([start]) => start.test(text))?.[1];

function markedTools(tags: Record<string, string>): Tool[] {
  return Object.entries(tags).flatMap(([name, given]) => {
    const value = given.trim();
    if (DENIES.test(value) || name.startsWith('aws:cloudformation:')) return [];
    if (!NAMES_A_TOOL.test(name.replace(/[^a-z]/gi, ''))) return toolIn(name) ?? [];
    // As the name of a tag, the word says only what kind of application it is.
    return /^serverless$/i.test(value) ? SERVERLESS : (toolIn(value) ?? toolIn(name) ?? []);
  });
}

/** The CDK ends a logical id with eight digits of a hash. People end theirs with a date. */
const isHashed = (logicalId: string): boolean => /.[0-9A-F]{8}$/.test(logicalId) && !/20\d{6}$/.test(logicalId);

export function ownerOf(tags: Record<string, string> | null | undefined): CodeOwner | null {
  if (!tags) return null;
  const marked = markedTools(tags);
  const stack = tags['aws:cloudformation:stack-name'] || tags['aws:cloudformation:stack-id']?.split('/')[1] || null;
  const logicalId = /^[A-Za-z0-9]{1,255}$/.exec(tags['aws:cloudformation:logical-id'] ?? '')?.[0] ?? null;
  if (!stack && !logicalId) return marked[0] ? { ...marked[0], stack: tags['pulumi:stack'] || null, logicalId } : null;
  // AWS sets these tags itself, so they outrank anyone's word. Terraform may well deploy the stack, but not the table.
  const stated = marked.find((one) => one.dialect !== 'terraform' && one !== CLOUDFORMATION);
  const isStaged = !!tags.STAGE && !!stack?.endsWith(`-${tags.STAGE}`);
  const tool = isHashed(logicalId ?? '') ? CDK : (stated ?? (isStaged ? SERVERLESS : CLOUDFORMATION));
  return { ...tool, stack, logicalId };
}

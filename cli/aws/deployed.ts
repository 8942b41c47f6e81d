import { DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import type { StackTopics } from '../../shared/destinations/configured.ts';
import { stackName } from '../../shared/model/stack.ts';
import type { StateTable } from '../../shared/store/state-table.ts';
import type { Session } from './session.ts';

export interface DeployedStack extends StackTopics {
  state: StateTable;
  slackParameter?: string;
}

/** Null when there is no such stack. */
export async function findStack({ clients }: Session, stage: string): Promise<DeployedStack | null> {
  try {
    const { Stacks = [] } = await clients.cloudFormation.send(
      new DescribeStacksCommand({ StackName: stackName(stage) }),
    );
    const output = (name: string): string | undefined =>
      Stacks[0]?.Outputs?.find(({ OutputKey }) => OutputKey === name)?.OutputValue;
    const name = output('StateTableName');
    if (!name) return null;
    return {
      state: { dynamodb: clients.dynamodb, name },
      topicArn: output('TopicArn'),
      emailTopicArn: output('EmailTopicArn'),
      slackParameter: output('SlackParameter'),
    };
  } catch (error) {
    // CloudFormation has no error name of its own for this.
    if (messageOf(error).includes('does not exist')) return null;
    throw error;
  }
}

export async function requireStack(session: Session, stage: string): Promise<DeployedStack> {
  const stack = await findStack(session, stage);
  if (!stack)
    throw new InputError(
      `${stackName(stage)} is not deployed in ${session.region}. Check --region and --stage, or run "npm run deploy".`,
    );
  return stack;
}

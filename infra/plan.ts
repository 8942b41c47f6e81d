import type { Config } from '../shared/config/schema.ts';
import type { ListedStream } from '../shared/jobs/stack.ts';
import { type FunctionName, TIMEOUT_SECONDS } from '../shared/model/stack.ts';

export interface PlannedStream extends ListedStream {
  kmsKey?: string;
}

/** Everything that shapes the stack. */
export interface StackPlan {
  stage: string;
  region: string;
  /** The configuration as written, which the functions parse again. */
  document: unknown;
  config: Config;
  streams: PlannedStream[];
}

/** CloudFormation resources by logical id. */
export type Resources = Record<string, { Type: string; Properties: Record<string, unknown>; DependsOn?: string[] }>;

export const FUNCTIONS = Object.keys(TIMEOUT_SECONDS) as FunctionName[];

export const capitalised = (name: string): string => name[0].toUpperCase() + name.slice(1);
export const ref = (id: string): object => ({ Ref: id });
export const arnOf = (id: string): object => ({ 'Fn::GetAtt': [id, 'Arn'] });
/** The logical id that the Serverless Framework gives a function. */
export const functionId = (name: FunctionName): string => `${capitalised(name)}LambdaFunction`;

/** An ARN in the stack's own account and Region. */
export const localArn = (service: string, resource: string): object => ({
  'Fn::Join': [':', ['arn', ref('AWS::Partition'), service, ref('AWS::Region'), ref('AWS::AccountId'), resource]],
});

export const topicIds = ({ config }: StackPlan): string[] => [
  'AlertTopic',
  ...(config.alerts.email.length > 0 ? ['EmailTopic'] : []),
];

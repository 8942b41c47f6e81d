// The names of a deployment's parts, which the template gives and the commands look up.

export const DEFAULT_STAGE = 'prod';

/** Which deployment, and where. What is unknown is null. */
export interface StackPlace {
  stage: string;
  account: string | null;
  region: string | null;
}

export const stageFlag = (stage = DEFAULT_STAGE): string[] => (stage === DEFAULT_STAGE ? [] : ['--stage', stage]);

export const stackName = (stage: string): string => `tablewise-${stage}`;
export const functionName = (stage: string, name: string): string => `${stackName(stage)}-${name}`;
export const stateTableName = (stage: string): string => `${stackName(stage)}-state`;
/** A configuration that is too long for one SSM parameter goes on in NAME-2, NAME-3 and so on. */
export const configPartName = (first: string, part: number): string => (part === 0 ? first : `${first}-${part + 1}`);
export const configParameter = (stage: string, part = 0): string => configPartName(`/tablewise/${stage}/config`, part);
export const stageOfStateTable = (name: string): string | undefined => /^tablewise-(.+)-state$/.exec(name)?.[1];
export const isStateTable = (name: string): boolean => stageOfStateTable(name) !== undefined;

/** The lease, the late marks and the alarms all rely on them. */
export const TIMEOUT_SECONDS = { stream: 30, heat: 30, watch: 55, survey: 900, advise: 300, relay: 30 } as const;
export type FunctionName = keyof typeof TIMEOUT_SECONDS;

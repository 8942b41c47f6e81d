// The names of a deployment's parts, which the template gives and the commands look up.

export const stackName = (stage: string): string => `tablewise-${stage}`;
export const functionName = (stage: string, name: string): string => `${stackName(stage)}-${name}`;
export const stateTableName = (stage: string): string => `${stackName(stage)}-state`;
export const isStateTable = (name: string): boolean => /^tablewise-.+-state$/.test(name);

/** As in serverless.yml. The lease, the late marks and the alarms all rely on them. */
export const TIMEOUT_SECONDS = { stream: 30, heat: 30, watch: 55, survey: 900, advise: 300, relay: 30 } as const;
export type FunctionName = keyof typeof TIMEOUT_SECONDS;

// The names of a deployment's parts, which the template gives and the commands look up.

export const stackName = (stage: string): string => `tablewise-${stage}`;
export const functionName = (stage: string, name: string): string => `${stackName(stage)}-${name}`;
export const stateTableName = (stage: string): string => `${stackName(stage)}-state`;
export const isStateTable = (name: string): boolean => /^tablewise-.+-state$/.test(name);

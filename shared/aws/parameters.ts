import { GetParameterCommand, GetParametersCommand } from '@aws-sdk/client-ssm';
import { InputError } from '../base/errors.ts';
import { chunks } from '../base/lists.ts';
import { type Clients, hasName } from './clients.ts';

export async function readSecret({ ssm }: Clients<'ssm'>, name: string): Promise<string> {
  try {
    const { Parameter } = await ssm.send(new GetParameterCommand({ Name: name, WithDecryption: true }));
    return Parameter?.Value ?? '';
  } catch (error) {
    throw hasName(error, 'ParameterNotFound') ? new Error(`The SSM parameter ${name} does not exist.`) : error;
  }
}

/** The values of plain parameters, in the order of their names. */
export async function readParameters({ ssm }: Clients<'ssm'>, names: readonly string[]): Promise<string[]> {
  const replies = await Promise.all(chunks(names, 10).map((Names) => ssm.send(new GetParametersCommand({ Names }))));
  const found = replies.flatMap(({ Parameters = [] }) => Parameters);
  return names.map((name) => {
    const value = found.find(({ Name }) => Name === name)?.Value;
    if (value === undefined) throw new InputError(`The SSM parameter ${name} does not exist.`);
    return value;
  });
}

import { GetParameterCommand } from '@aws-sdk/client-ssm';
import { type Clients, hasName } from './clients.ts';

export async function readSecret({ ssm }: Clients<'ssm'>, name: string): Promise<string> {
  try {
    const { Parameter } = await ssm.send(new GetParameterCommand({ Name: name, WithDecryption: true }));
    return Parameter?.Value ?? '';
  } catch (error) {
    throw hasName(error, 'ParameterNotFound') ? new Error(`The SSM parameter ${name} does not exist.`) : error;
  }
}

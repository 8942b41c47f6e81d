// moto does not run Lambdas, so the built bundles are called here as Lambda would call them.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GetFunctionConfigurationCommand } from '@aws-sdk/client-lambda';
import { MINUTE } from '../support/builders.ts';
import { run, serve } from '../support/cli.ts';
import { lambdaContext } from '../support/stack.ts';

const CALL_HANDLER = `
  import { text } from 'node:stream/consumers';
  const { bundle, event, context, shiftMs } = JSON.parse(await text(process.stdin));
  const now = Date.now;
  Date.now = () => now() + shiftMs;
  const { handler } = await import(bundle);
  console.log('RESULT', JSON.stringify((await handler(event, context)) ?? null));`;

/** `changed` replaces parts of the environment that was deployed. */
export async function runBundles(clients, changed = {}, folder = '.build/functions') {
  const functions = { logs: '' };
  let latestMinutes = 0;
  // Stands in for Lambda's API when one function calls another, and passes the listing of mappings on to moto.
  const lambda = await serve(async ({ url, body, headers }, response) => {
    if (!url.includes('/invocations')) {
      const reply = await fetch(process.env.AWS_ENDPOINT_URL + url, {
        headers: { authorization: headers.authorization },
      });
      response.writeHead(reply.status).end(await reply.text());
      return;
    }
    const name = /-(\w+)\/invocations/.exec(url)[1];
    await functions.invoke(name, JSON.parse(body), latestMinutes).then(
      (reply) => response.end(JSON.stringify(reply)),
      ({ message }) =>
        response.setHeader('x-amz-function-error', 'Unhandled').end(JSON.stringify({ errorMessage: message })),
    );
  });

  /** In a process of its own, with its clock moved on by `minutes`. */
  functions.invoke = async (name, event = {}, minutes = 0) => {
    latestMinutes = minutes;
    const { Environment } = await clients.lambda.send(
      new GetFunctionConfigurationCommand({ FunctionName: `tablewise-prod-${name}` }),
    );
    const bundle = pathToFileURL(resolve(folder, `${name}.mjs`));
    const input = JSON.stringify({ bundle, event, context: lambdaContext(), shiftMs: minutes * MINUTE });
    const env = {
      ...Environment.Variables,
      ...changed,
      AWS_ENDPOINT_URL_LAMBDA: name === 'watch' ? lambda.url : process.env.AWS_ENDPOINT_URL,
      POWERTOOLS_LOG_LEVEL: 'INFO',
      POWERTOOLS_METRICS_DISABLED: 'false',
    };
    const { status, stdout, stderr } = await run(process.execPath, ['--input-type=module', '-e', CALL_HANDLER], {
      input,
      env,
    });
    if (status !== 0) throw new Error(stderr);
    functions.logs += stdout.replace(/^RESULT.*/m, '') + stderr;
    return JSON.parse(/^RESULT (.*)/m.exec(stdout)[1]);
  };
  return Object.assign(functions, { close: lambda.close });
}

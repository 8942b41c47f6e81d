import { cliClients } from '../../cli/aws/session.ts';
import { readHistory } from '../../shared/jobs/history.ts';
import { DAY, info, START_MS } from '../support/builders.ts';
import { serve } from '../support/cli.ts';

test("a scan waits out CloudWatch's read quota, and loses no table to it", async () => {
  const cloudWatch = await serve(({ body }, response, attempt) => {
    const { MetricDataQueries } = JSON.parse(body);
    if (attempt <= 5) response.writeHead(400).end('{"__type":"ThrottlingException"}');
    else response.end(JSON.stringify({ MetricDataResults: MetricDataQueries.map(({ Id }) => ({ Id })) }));
  });
  process.env.AWS_ENDPOINT_URL = cloudWatch.url;
  const { regions } = await readHistory(cliClients({ region: 'us-east-1' }), info(), 'us-east-1', START_MS, DAY);
  cloudWatch.close();
  expect([cloudWatch.requests.length, regions[0].metrics.filter(({ failure }) => failure)]).toEqual([6, []]);
});

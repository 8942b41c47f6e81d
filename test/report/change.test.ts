import { advisedFor, NOW_MS, provisioned, refusals, usage, WEEK_MINUTES } from '../support/advice.ts';
import { DAY, info } from '../support/builders.ts';
import { reportLines, unplain } from './pages.ts';

const inStack = (id) => ({ 'aws:cloudformation:stack-name': 'shop', 'aws:cloudformation:logical-id': id });
const textOf = (metrics, input, detail) => reportLines([advisedFor(metrics, input).advice], detail).join('\n');
const roomy = (tags, detail) => textOf(usage(100, 100), { info: provisioned(900, 900), tags }, detail);
const WHOLE = { cloudFormation: 'Resources:', cdk: 'new dynamodb.Table(', terraform: 'resource "aws_dynamodb_table"' };
const formsIn = (text) =>
  Object.entries({ commands: 'aws dynamodb update-table', ...WHOLE }).flatMap(([form, mark]) =>
    text.includes(mark) ? form : [],
  );

describe('a table that code owns', () => {
  test.each([
    [inStack('Orders'), 'The CloudFormation stack shop owns', 'cloudFormation'],
    [inStack('Orders315BB997'), 'The CDK stack shop owns', 'cdk'],
    [{ ManagedBy: 'terraform' }, 'Terraform owns', 'terraform'],
    [{ ManagedBy: 'pulumi' }, 'Pulumi owns', 'terraform'],
  ])('is said to be so first, and gets that dialect alone: %j', (tags, lead, dialect) => {
    const text = roomy(tags);
    expect(text).toMatch(new RegExp(`^The change, in .*\\n +${lead} this table`, 'm'));
    expect([formsIn(text), formsIn(roomy(tags, { working: true }))]).toEqual([[dialect], ['commands', dialect]]);
    expect(unplain(text.split('\n'))).toEqual([]);
  });

  const FOLLOW =
    /stack shop owns (this table|orders)\. Its code must follow.*?aws (dynamodb update-table|application-autoscaling)/s;
  const isToldFirst = (text) =>
    FOLLOW.test(text) && !/aws (dynamodb update-table|application-autoscaling)/.test(text.split('must follow')[0]);
  const throttled = [...usage(100, 100), refusals((minute) => (minute > WEEK_MINUTES - 9 ? 50 : 0))];

  test('keeps its commands while it throttles, and is told that the code must follow', () => {
    const text = textOf(throttled, { info: provisioned(150, 100), tags: inStack('Orders') });
    expect(isToldFirst(text)).toBe(true);
    expect(text).toMatch(/In CloudFormation\n.*WriteCapacityUnits/);
  });

  test('keeps the commands of an emergency step', () => {
    const span = { fromMs: NOW_MS - DAY, untilMs: NOW_MS };
    const text = textOf(throttled, { info: provisioned(150, 100), tags: inStack('Orders'), span });
    expect([text.includes('The change'), isToldFirst(text)]).toEqual([false, true]);
  });

  test("keeps the commands of an event's runbook", () => {
    const events = [{ name: 'sale', at: new Date(NOW_MS + 21 * DAY).toISOString(), for: '12h', multiple: 8 }];
    expect(
      isToldFirst(textOf(usage(5, 700), { info: info('orders'), tags: inStack('Orders'), config: { events } })),
    ).toBe(true);
  });

  test("gets a change of class as one setting, which cannot undo the capacity's", () => {
    const table = provisioned(900, 900, { TableSizeBytes: 9e12 });
    const text = textOf(usage(100, 100), { info: table, tags: inStack('Orders') });
    expect(text).toContain('- AWS::DynamoDB::Table: TableClass: STANDARD_INFREQUENT_ACCESS');
    expect([text.match(/Resources:/g).length, formsIn(text)]).toEqual([1, ['cloudFormation']]);
  });
});

test.each([[null], [{ team: 'shop' }]])(
  'with the tags %j, the commands are followed by what changes in each dialect',
  (tags) => {
    const text = roomy(tags);
    expect(text).toMatch(
      /update-table.*In CloudFormation.*WriteCapacityUnits: 143.*In CDK.*writeCapacity: 143.*In Terraform.*write_capacity = 143/s,
    );
    expect([formsIn(text), formsIn(roomy(tags, { working: true }))]).toEqual([
      ['commands'],
      ['commands', ...Object.keys(WHOLE)],
    ]);
  },
);

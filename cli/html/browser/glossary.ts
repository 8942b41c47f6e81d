import { element } from './dom.ts';

const TERMS = [
  ['Measured', 'Counted by AWS, or from the recorded writes.'],
  ['Estimated', 'Worked out from measured traffic and list prices, or your own prices. It is not your bill.'],
  ['Simulated', 'An estimate, made by playing the past traffic against other settings.'],
  ['Assumed', 'Rests on something that the input does not say.'],
  ['Throttle', 'A request, or an item of a batch, that DynamoDB refused. A retry that is refused counts again.'],
  ['Unit', 'What DynamoDB bills: a write of up to 1 KB, or a consistent read of up to 4 KB.'],
  ['On-demand, provisioned', 'The two ways to pay: for each request, or for capacity by the hour.'],
  [
    'Busiest second, busiest minute',
    "A key's peak is its busiest second, from the stream. A table's peak is the mean of its busiest minute, from CloudWatch. A short burst can make the first the higher.",
  ],
];

export const glossary = (): HTMLElement =>
  element(
    'section.dim',
    element('h2', 'How to read this report'),
    element('dl.terms', ...TERMS.flatMap(([term, meaning]) => [element('dt', term), element('dd', meaning)])),
  );

// The stack's alarms on itself. The template describes each in these words, and the relay knows each by its name.
import type { Severity } from './finding.ts';
import { functionName, TIMEOUT_SECONDS } from './stack.ts';

export interface AlarmWords {
  /** A sentence without its full stop. */
  summary: string;
  detail: string;
  /** Critical unless it says otherwise, since an alert could be missed. Advice can wait for the morning. */
  severity?: Severity;
}

const errorAlarm = (stage: string, name: string): [string, AlarmWords] => [
  `${name[0].toUpperCase()}${name.slice(1)}ErrorsAlarm`,
  {
    summary: `The tablewise ${name} function is failing or timing out`,
    detail: `The reason is in the log group /aws/lambda/${functionName(stage, name)}.`,
    ...(name === 'advise' && { severity: 'warning' }),
  },
];

/** By each one's id in the template. */
export const alarmWords = (stage: string): Record<string, AlarmWords> => ({
  ...Object.fromEntries(Object.keys(TIMEOUT_SECONDS).map((name) => errorAlarm(stage, name))),
  WatchStoppedAlarm: {
    summary: 'tablewise has stopped watching',
    detail: 'No run has finished in 10 minutes, so no alert can go out.',
  },
  BlindSpotsAlarm: {
    summary: 'tablewise cannot see some of what it watches',
    detail: 'Run "tablewise status" to see what.',
  },
  UndeliveredAlarm: {
    summary: 'tablewise cannot deliver alerts to one of its destinations',
    detail: 'Run "tablewise status" to see which, and why.',
  },
  StreamLagAlarm: {
    summary: 'tablewise is over 5 minutes behind a stream',
    detail: 'Hot keys are announced late, and not at all after 6 hours.',
  },
  FailureQueueAlarm: {
    summary: 'tablewise gave up on a stream batch or a survey',
    detail: "The stack's FailureQueue in SQS has the details.",
  },
  AdviceFailureQueueAlarm: {
    summary: "tablewise gave up on a table's advice",
    detail: "Read the advise function's log, then purge the stack's AdviceFailureQueue in SQS.",
    severity: 'warning',
  },
});

/** An alarm's name is the stack's, then its id, and in the first release a suffix of CloudFormation's. */
export function wordsOfAlarm(name: string, stage: string): AlarmWords | undefined {
  const parts = name.split('-').slice(-2);
  return Object.entries(alarmWords(stage)).find(([id]) => parts.includes(id))?.[1];
}

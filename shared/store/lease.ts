// Only one watch run works at a time.
import { DeleteItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { TIMEOUT_SECONDS } from '../model/stack.ts';
import { isWritten, type StateTable, stamp } from './state-table.ts';

export const LEASE = { name: 'lease' };
const KEY = { pk: { S: `${LEASE.name}#0` }, sk: { S: 'watch' } };

/** Longer than the function's timeout, so that no run outlives its lease; shorter than the wait for the next. */
export const LEASE_MS = (TIMEOUT_SECONDS.watch + 2) * 1000;

/**
 * A lease whose end is missing, or further off than any run could have set it, holds nothing. The holder is in the
 * condition, so that the SDK's retry of a write that did succeed is not refused.
 */
export const takeLease = (state: StateTable, holder: string, nowMs: number): Promise<boolean> =>
  isWritten(
    state.dynamodb.send(
      new PutItemCommand({
        TableName: state.name,
        Item: { ...KEY, ...stamp(1, nowMs + LEASE_MS), holder: { S: holder }, untilMs: { N: `${nowMs + LEASE_MS}` } },
        ConditionExpression: 'NOT (untilMs BETWEEN :soonest AND :latest) OR holder = :holder',
        ExpressionAttributeValues: {
          ':soonest': { N: `${nowMs + 1}` },
          ':latest': { N: `${nowMs + 2 * LEASE_MS}` },
          ':holder': { S: holder },
        },
      }),
    ),
  );

export const releaseLease = (state: StateTable, holder: string): Promise<boolean> =>
  isWritten(
    state.dynamodb.send(
      new DeleteItemCommand({
        TableName: state.name,
        Key: KEY,
        ConditionExpression: 'holder = :holder',
        ExpressionAttributeValues: { ':holder': { S: holder } },
      }),
    ),
  );

// Fields that name something in AWS.
import * as z from 'zod';
import { word } from './fields.ts';

export const matching = (pattern: RegExp, remedy: string) => word.pipe(z.string().regex(pattern, remedy));

export const parameterName = matching(
  /^\/[\w./-]+$/,
  'write the name of an SSM parameter, such as /tablewise/slack; the address itself is a secret',
);

export const kmsKey = matching(
  /^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/,
  "write the key's ARN, not an alias",
).optional();

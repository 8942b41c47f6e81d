import { createHmac, randomBytes } from 'node:crypto';
import { type Labeller, redactor } from '../heat/key-id.ts';

export const newSecret = (): string => randomBytes(32).toString('hex');

/** Without a secret it makes one that is never stored, so its labels match no others. */
export const redactorFor = (secret = newSecret()): Labeller =>
  redactor((text) => createHmac('sha256', secret).update(text).digest('hex'));

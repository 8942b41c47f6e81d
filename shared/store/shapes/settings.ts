import * as z from 'zod';
import { text, time } from './common.ts';

export const goodConfigV1 = z.object({ text, atMs: time });

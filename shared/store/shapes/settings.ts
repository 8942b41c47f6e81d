import * as z from 'zod';
import { text, texts, time } from './common.ts';

export const goodConfigV1 = z.object({ text, atMs: time });

export const tagsV1 = z.object({ names: texts, tables: z.array(z.tuple([text, z.record(text, text)])) });

import { z } from 'zod';
import { CONCERN_CODES } from '../concerns';
import { instant } from './common';

export const concern = z.object({
  code: z.enum(CONCERN_CODES),
  since: instant.optional(),
  count: z.number().optional(),
  durationMs: z
    .number()
    .optional()
    .describe('The limit that was passed, the time that a count covers, or the size of a clock difference'),
  detail: z.string().optional(),
  cycle: z
    .array(z.object({ session: z.string(), host: z.string().nullable(), waitsFor: z.string() }))
    .optional()
    .describe('Each session waits for a lock that the next one holds, and the last for one that the first holds'),
});
export type Concern = z.infer<typeof concern>;

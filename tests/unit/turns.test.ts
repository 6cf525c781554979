import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Turns } from '@/server/sources/sql/turns';

test('work that waits too long is never begun, and a failure gives up its turn', async () => {
  const turns = new Turns(1);
  const begun = [];
  const run = (name: string, ms: number) =>
    turns.run(async () => begun.push(name), { ms, refusal: () => new Error('late') });
  const failing = turns.run(() => setTimeout(30).then(() => Promise.reject(new Error('failed'))));
  const results = await Promise.allSettled([failing, run('hasty', 1), run('patient', 60_000)]);
  await run('later', 1);
  expect(results.map(({ reason }) => reason?.message)).toEqual(['failed', 'late', undefined]);
  expect(begun).toEqual(['patient', 'later']);
});

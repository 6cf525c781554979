import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Table } from '@/server/sources/sql/table';
import { OpenRuns } from '@/server/sources/sql/tasks/log/open-runs';
import { Cluster } from '@/server/sources/sql/tasks/quartz/cluster';
import { timingOf } from '@/server/sources/sql/tasks/quartz/timing';
import { findTableSets, having } from '@/server/sources/sql/tasks/table-sets';
import { plainTextOf } from '@/server/sources/sql/tasks/xxl-job/log-format';
import { cronZoneOf } from '@/server/sources/sql/tasks/xxl-job/zone-clues';
import { offsetOf } from '@/server/sources/sql/zone';

test('tables fall into their own sets whatever the prefixes, and a copy or a partial set is left out', () => {
  const table = (name, column) => new Table('db', name, name, [{ name: column, type: 'text' }]);
  const prefixes = fc.uniqueArray(fc.stringMatching(/^([a-cA-C]{1,2}_){1,2}$/), { minLength: 2, maxLength: 5 });
  fc.assert(
    fc.property(prefixes, ([partial, ...whole]) => {
      const tables = whole.flatMap((prefix) => [
        table(`${prefix}jobs_bak`, 'job'),
        table(`${prefix}jobs`, 'job'),
        table(`${prefix}runs`, 'run'),
      ]);
      const roles = { jobs: having('job'), runs: having('run') };
      const sets = findTableSets([table(`${partial}jobs`, 'job'), ...tables], roles, 'jobs');
      expect(sets.map(({ jobs, runs }) => `${jobs.name} ${runs.name}`).sort()).toEqual(
        whole.map((prefix) => `${prefix}jobs ${prefix}runs`).sort(),
      );
    }),
  );
});

test('a Quartz node whose clock is 30 s behind is alive for as long as it checks in', () => {
  const cluster = new Cluster();
  const stateAt = (now, checkedInAt) => {
    const row = { sched_name: 'app', instance_name: 'a', checkin_interval: '7500' };
    cluster.update([{ ...row, last_checkin_time: String(checkedInAt - 30_000) }], now);
    return cluster.nodesOf('app')[0].state;
  };
  const states = [stateAt(1e6, 1e6), stateAt(1e6 + 7000, 1e6), stateAt(1e6 + 8000, 1e6 + 7500)];
  expect([...states, stateAt(1e6 + 22_000, 1e6 + 7500)]).toEqual(['alive', 'alive', 'alive', 'alive']);
  expect(stateAt(1e6 + 24_000, 1e6 + 7500)).toBe('dead');
});

test("Java's zone ids become names that the runtime knows, or are left out", () => {
  const zoneOf = (id) => timingOf({ cron_expression: '0 0 3 * * ?', time_zone_id: id } as never).timeZone;
  expect(['GMT+08:00', 'GMT-05:00', 'Europe/Berlin', 'Mars', null].map(zoneOf)).toEqual([
    'Etc/GMT-8',
    'Etc/GMT+5',
    'Europe/Berlin',
    undefined,
    undefined,
  ]);
  // Every zone with one of these offsets has it for only part of the year.
  expect(['GMT+10:30', 'GMT-03:30', 'GMT-02:30'].map(zoneOf)).toEqual([undefined, undefined, undefined]);
  expect(zoneOf('GMT+09:30')).toBe('Australia/Darwin');
});

test("a daily XXL-JOB job's next time shows the zone that its cron is read in", () => {
  const between = (min, max) => fc.integer({ min, max });
  fc.assert(
    fc.property(between(0, 23), between(0, 59), between(-10, 13), (hour, minute, offset) => {
      const nextAt = Date.UTC(2030, 0, 10, hour - offset, minute);
      const job = { schedule_type: 'CRON', schedule_conf: `0 ${minute} ${hour} * * ?`, trigger_next_time: `${nextAt}` };
      const zone = cronZoneOf([job as never], 'Asia/Shanghai');
      expect(offsetOf(zone, nextAt) / 3_600_000 - offset).toBeCloseTo(0);
      expect(zone === 'Asia/Shanghai').toBe(offset === 8);
    }),
  );
});

test("the admin's markup is taken out of a message, and the job's own text is kept", () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^\w[\w<>&. ]{0,12}\w$/), { minLength: 1 }), (lines) => {
      fc.pre(!/<br *>/.test(lines.join()));
      const message = lines.map((line) => `<span style="color:red;" >${line}</span>`).join('<br><br/>');
      expect(plainTextOf(message)).toBe(lines.join('\n'));
    }),
  );
});

test('an open run is given up a minute after a later one in its lane has completed, or when its row goes', () => {
  const run = (id, host, outcome) =>
    ({ taskKey: 'a', id, host, outcome, startedAt: Number(id), endedAt: outcome === 'running' ? null : 9 }) as never;
  const open = new OpenRuns(({ host }) => host);
  const waiting = ['lost', 'slow'].map((host, index) => [`${index}`, run(`${index}`, host, 'running')] as never);
  open.update([...waiting, ['5', run('5', 'lost', 'completed')], ['6', run('6', 'slow', 'failed')]], 0);
  expect(open.update(waiting, 59_000)).toEqual([]);
  expect(open.update(waiting, 61_000)).toMatchObject([{ host: 'lost', outcome: 'unknown' }]);
  expect(open.due()).toEqual(['1']);
  expect(open.update([['1', undefined]], 62_000)).toMatchObject([{ host: 'slow', outcome: 'unknown' }]);
});

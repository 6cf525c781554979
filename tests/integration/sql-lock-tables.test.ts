import { beforeAll, expect, test, vi } from 'vitest';
import { Connection } from '@/server/sources/sql/connection';
import { concernCodes } from '../support/api';
import { flagTable, shedLockTable, stamp } from '../support/lock-tables';
import { cleanup, fileCleanup, watch } from '../support/lockwatch';
import { onBoth, startSql } from '../support/sql';

const MINUTE = 60_000;

const readingOf = (runtime, { source, name }) =>
  [...runtime.locks.bySource.get(source).locks.values()].find(({ reading }) => reading.name === name).reading;

const shedRow = (table: string, name: string, fromMs: number, untilMs: number, hours: number) =>
  `insert into ${table} values ('${name}', '${stamp(untilMs, hours)}', '${stamp(fromMs, hours)}', 'web-1')`;

const servers = {};
beforeAll(() =>
  onBoth(async (product) => {
    servers[product] = await startSql(fileCleanup, product);
  }),
);
const testOnBoth = (name: string, scenario) =>
  test(name, () => onBoth((product) => scenario({ product, server: servers[product] })));

testOnBoth(
  'flags are found by their columns, in any table, case and type, and released by a conditional update',
  async ({ product, server }) => {
    const { url, query } = await server.database();
    const quoted = (name: string) => (product === 'mariadb' ? `\`${name.replaceAll('`', '``')}\`` : `"${name}"`);
    const odd = quoted("My `odd'? 任务");
    const [bit, bool] = product === 'mariadb' ? ['1', '1'] : ["b'1'", 'true'];
    await query(`create table ${odd} (${quoted('NAME')} text, ${quoted('Excute')} int, ${quoted('IP')} text);
      insert into ${odd} values ('日结 o''clock', 1, null), ('idle', 0, '10.0.0.1');
      ${flagTable('bit(1)', 'bits')}; insert into bits values ('bit', ${bit}, '10.0.0.2');
      ${flagTable('boolean', 'bools')}; insert into bools values ('bool', ${bool}, '10.0.0.3');
      create table jobs (job char(20), running char(1), node char(20));
      insert into jobs values ('configured', 'Y', 'web-2');
      create view flag_view as select * from bits;
      ${flagTable('int', 'backup')}; insert into backup values ('copied', 1, '10.0.0.4');
      create table run_log (name text, excute int, ip text);
      insert into run_log values ('logged', 1, 'a'), ('logged', 1, 'b');
      create table users (id int, name text, locked int, locked_by text, locked_at timestamp null, ip text);
      insert into users values (1, 'ann', 1, 'admin', now(), '10.0.0.5');
      create table xxl_job_lock (lock_name varchar(50)); insert into xxl_job_lock values ('schedule_lock');
      create table qrtz_locks (sched_name text, lock_name text); insert into qrtz_locks values ('s', 'TRIGGER_ACCESS')`);
    const flags = [{ table: 'JOBS', name: 'job', flag: 'running', holder: 'node', held: 'Y', free: 'N' }];
    const { api } = await watch([], { config: { sql: { url, flags, ignoreTables: ['backup'] } } });

    expect(await api.lockNames()).toEqual(['bit', 'bool', 'configured', "日结 o'clock"]);
    const { tables } = await api.source();
    expect(tables).toHaveLength(5);
    expect(tables).toContainEqual({ name: 'run_log', kind: 'flag-row', trouble: 'repeated-names' });
    for (const lock of await api.items('/locks')) expect((await api.release(lock)).status).toBe(200);
    expect(await api.lockNames()).toEqual([]);
    expect(await query(`select * from ${odd}`)).toHaveLength(2);
    expect(await query("select count(*) as n from jobs where running = 'N'")).toEqual([
      { n: expect.toBeOneOf([1, '1']) },
    ]);
  },
);

testOnBoth('a bulk release uses few connections, and a row that is blocked stops no other', async ({ server }) => {
  const { url, query, session } = await server.database();
  const rows = Array.from({ length: 60 }, (_, index) => `('task-${index}', 1, 'a')`);
  await query(`${flagTable('int', 'flags')}; insert into flags values ${rows}`);
  const { api } = await watch(url);
  const listed = await api.items('/locks?limit=100');
  const opened = vi.spyOn(Connection.prototype, 'open');
  cleanup.add(() => opened.mockRestore());
  const blocker = await session(cleanup);
  await blocker.query(`start transaction; select * from flags where name = '${listed[0].name}' for update`);
  const locks = listed.map(({ id, revision }) => ({ id, revision }));
  const { body } = await api.post('/locks/release', { locks, reason: 'testing' });
  expect(body.results.map(({ outcome }) => outcome)).toEqual(['source-refused', ...Array(59).fill('released')]);
  expect(await api.lockNames()).toEqual([listed[0].name]);
  // Both servers' tests run at once.
  expect(opened.mock.calls.length).toBeLessThan(40);
});

testOnBoth('a release leaves a row alone that changed after it was read', async ({ product, server }) => {
  const { url, query } = await server.database();
  await query(`create table flags (name varchar(9), excute int, ip text, version bigint);
      insert into flags values ('moved', 1, 'a', 1), ('again', 1, 'a', 9007199254740992), ('done', 1, 'a', 1);
      ${shedLockTable(product)};
      ${['rerun', 'kept', 'ended'].map((name) => shedRow('shedlock', name, -MINUTE, MINUTE, 0)).join(';')}`);
  const { api, runtime } = await watch([], { config: { sql: { url, timeZone: 'UTC' } } });
  const seen = Object.fromEntries((await api.items('/locks')).map((lock) => [lock.name, readingOf(runtime, lock)]));
  await query(`update flags set ip = 'b' where name = 'moved';
      update flags set version = 9007199254740993 where name = 'again';
      update flags set excute = 0 where name = 'done';
      update shedlock set locked_at = '${stamp(0)}' where name = 'rerun';
      update shedlock set lock_until = '${stamp(5 * MINUTE)}' where name = 'kept';
      update shedlock set lock_until = '${stamp(-1000)}' where name = 'ended'`);

  const outcomes = {};
  for (const [name, reading] of Object.entries(seen)) outcomes[name] = await reading.release();
  expect(outcomes).toEqual({
    moved: 'changed',
    again: 'changed',
    done: 'gone',
    rerun: 'changed',
    kept: 'released',
    ended: 'gone',
  });
  await expect.poll(api.lockNames).toEqual(['again', 'moved', 'rerun']);
});

testOnBoth(
  'a configured zone serves the tables that are in it, and hides no lock in a table that is in UTC',
  async ({ product, server }) => {
    const { url, query } = await server.database();
    const rowsOf = (table: string, hours: number) => [
      shedLockTable(product, table),
      shedRow(table, `${table}-held`, -MINUTE, 9 * MINUTE, hours),
      shedRow(table, `${table}-expired`, -40 * MINUTE, -30 * MINUTE, hours),
    ];
    await query([...rowsOf('east', 8), ...rowsOf('utc', 0)].join(';'));
    const { api } = await watch([], { config: { sql: { url, timeZone: 'Asia/Shanghai' } } });
    const locks = await api.items('/locks?sort=name');
    expect(
      locks.map((lock) => [lock.name, lock.facts.timeZone, Math.round(lock.ttlMs / MINUTE), concernCodes(lock)]),
    ).toEqual([
      ['east-held', 'Asia/Shanghai', 9, []],
      ['utc-held', 'UTC', 9, ['zone-unknown']],
    ]);

    await query(`${shedRow('east', 'by-hand', -120 * MINUTE, -110 * MINUTE, 8)}; ${shedRow('utc', 'quick', -5, 0, 0)}`);
    await api.lock('utc-held', ({ concerns }) => !concerns.length);
    expect(await api.lockNames()).toEqual(['east-held', 'utc-held']);
    expect((await api.source()).tables).toMatchObject([
      { name: 'east', zone: { timeZone: 'Asia/Shanghai', origin: 'config' } },
      { name: 'utc', zone: { timeZone: 'UTC', origin: 'evidence' } },
    ]);
    await expect.poll(async () => (await api.items('/history')).map(({ name }) => name)).toEqual(['quick']);
  },
);

testOnBoth(
  'an account that may only select watches, and is told why it cannot release',
  async ({ product, server }) => {
    const database = await server.database();
    await database.query(`${flagTable()}; insert into timing_b values ('settle', '1', '10.0.0.7')`);
    const url = await database.userUrl('select');
    await database.query(shedLockTable(product, 'later'));
    const { api } = await watch(url);
    const { status, body } = await api.release(await api.lock('settle'));
    expect([status, body.error.code]).toEqual([403, 'missing-right']);
    expect((await api.source()).missingRights).toEqual(product === 'mariadb' ? ['PROCESS'] : ['SELECT on later']);
  },
);

testOnBoth(
  'a row that another transaction holds is refused with that cause, and the write is not left waiting',
  async ({ server }) => {
    const database = await server.database();
    await database.query(`${flagTable()}; insert into timing_b values ('settle', '1', '10.0.0.7')`);
    const { api } = await watch(database.url);
    const other = await database.session(cleanup);
    await other.query('begin; select * from timing_b for update');
    const { error } = (await api.release(await api.lock('settle'))).body;
    expect(error).toMatchObject({ code: 'source-refused', message: expect.stringContaining('another transaction') });
    await other.query('commit');
    expect(await database.query('select excute from timing_b for update')).toEqual([{ excute: '1' }]);
  },
);

testOnBoth(
  'tables come and go, a large one shows its held rows, and a rule can ignore a name',
  async ({ product, server }) => {
    const { url, query } = await server.database();
    await query(`${flagTable()}; insert into timing_b values ('settle', '1', 'a'), ('noise', '1', 'a')`);
    const rules = [{ pattern: 'noi*', ignore: true }];
    const { api } = await watch([], { config: { sql: { url, timeZone: 'UTC' }, rules } });
    expect(await api.lockNames()).toEqual(['settle']);

    const past = stamp(-3000 * MINUTE);
    const old = Array.from({ length: 6000 }, (_, index) => `('order-${index}', '${past}', '${past}', 'web-1')`);
    await query(`drop table timing_b; ${shedLockTable(product)}; insert into shedlock values ${old.join()};
      ${shedRow('shedlock', 'z-last', -MINUTE, 9 * MINUTE, 0)}`);
    await expect.poll(api.lockNames).toEqual(['z-last']);
    expect((await api.source()).tables).toMatchObject([{ name: 'shedlock', trouble: 'partly-read' }]);
  },
);

testOnBoth(
  'locks in other schemas are found, and a restart of Lockwatch ends the holds that went meanwhile',
  async ({ product, server }) => {
    const { url, name, query } = await server.database();
    const schema = `${name}_other`;
    const table = `${schema}.locks`;
    await query(`create schema ${schema}; ${shedLockTable(product, table)};
      ${['far-kept', 'far-gone'].map((lock) => shedRow(table, lock, -MINUTE, 9 * MINUTE, 0)).join(';')}`);
    const config = { sql: { url: product === 'mariadb' ? server.urlOf() : url, timeZone: 'UTC' } };
    const first = await watch([], { config });
    expect((await first.api.lock('far-kept')).facts.table).toBe(table);
    await first.stop();

    await query(`delete from ${table} where name = 'far-gone'`);
    const { api } = await watch([], { config, dataDir: first.dataDir });
    await api.lock('far-kept');
    await expect.poll(() => api.items('/history?q=far-')).toMatchObject([{ name: 'far-gone', outcome: 'unknown' }]);
  },
);

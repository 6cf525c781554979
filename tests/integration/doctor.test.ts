import { randomUUID } from 'node:crypto';
import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import getPort from 'get-port';
import { expect, test, vi } from 'vitest';
import { checkSources } from '@/server/cli/doctor/source-checks';
import { resolveSettings } from '@/server/config/settings';
import { RedisSource } from '@/server/sources/redis/redis-source';
import { runCommand } from '../support/command-line';
import { documentedUser } from '../support/documented-acl';
import { collectGarbage } from '../support/garbage';
import { shedLockTable } from '../support/lock-tables';
import { cleanup, watch } from '../support/lockwatch';
import { startRedis } from '../support/redis';
import { SQL_PRODUCTS, startSql } from '../support/sql';
import { startZooKeeper } from '../support/zookeeper';

async function doctor(config, ...args) {
  const folder = await cleanup.folder();
  const file = join(folder, 'config.json');
  await writeFile(file, JSON.stringify({ dataDir: 'data', ...config }));
  const { code, stdout, stderr } = await runCommand(['doctor', '--config', file, ...args], { env: { TMPDIR: folder } });
  expect(await readdir(folder)).toEqual(['config.json']);
  expect(stdout).not.toMatch(/secret|hunter2/);
  expect(stderr).toBe('');
  const findings = args.includes('--json') && JSON.parse(stdout).findings;
  const of = (subject, check) => findings.filter((each) => each.subject === subject && each.check === check);
  return { code, stdout, findings, of };
}

test('all is well for the documented Redis user, and nothing is written', async () => {
  const redis = await startRedis(cleanup);
  await redis.takeHashLock('lock:a');
  const changes = async () => /rdb_changes_since_last_save:\d+/.exec(await redis.client.info('persistence'))[0];
  const before = await changes();
  const { code, stdout } = await doctor({ redis: [{ url: await documentedUser(redis, ['watching', 'acting']) }] });
  expect([code, stdout.match(/^ok +\w+/gm).map((line) => line.split(/ +/)[1])]).toEqual([
    0,
    ['config', 'store', 'watching', 'acting'],
  ]);
  expect(await changes()).toBe(before);
});

test('it names what is wrong with each Redis, and with the store', async () => {
  const redis = await startRedis(cleanup);
  await redis.connect({ db: 4 }).set('lock:a', randomUUID(), 'EX', 600);
  const watcher = await documentedUser(redis, ['watching']);
  const urls = {
    closed: `redis://127.0.0.1:${await getPort()}`,
    password: `redis://lockwatch:hunter2@127.0.0.1:${redis.port}`,
    watcher: `${watcher}/1`,
    blind: `${await redis.userUrl('~* &* +@all -time -lrange')}/3`,
    narrow: `${await redis.userUrl('~lock:* &* +@all -hdel')}/4`,
  };
  const sources = Object.entries(urls).map(([name, url]) => ({ name, url }));
  const redises = [...sources, { name: 'looking', url: `${watcher}/2`, readOnly: true }];
  const { code, of, findings } = await doctor({ redis: redises, dataDir: 'config.json/data' }, '--json');
  expect(code).toBe(1);
  expect(findings[1]).toMatchObject({
    check: 'store',
    status: 'problem',
    message: expect.stringMatching(/not a folder/),
  });
  expect(of('closed', 'watching')[0].message).toMatch(/connection was refused/);
  expect(of('password', 'watching')[0].message).toMatch(/user name or password/);
  expect(of('watcher', 'acting')[0].missingRights).toEqual(expect.arrayContaining(['EVAL', 'PUBLISH', 'DEL', 'ZADD']));
  expect(of('blind', 'watching')[0].missingRights.sort()).toEqual(['LRANGE', 'TIME']);
  expect(of('narrow', 'acting')[0].missingRights).toEqual(['HDEL']);
  expect(of('looking', 'acting')[0].status).toBe('ok');
});

test('the wait for a source ends at its timeout, also after a garbage collection', async () => {
  const status = vi.spyOn(RedisSource.prototype, 'status').mockReturnValue({ state: 'connecting', concerns: [] });
  const stop = new AbortController();
  cleanup.add(() => {
    stop.abort();
    status.mockRestore();
  });
  let reports: unknown;
  const settings = resolveSettings({ redis: [`redis://127.0.0.1:${await getPort()}`] });
  void checkSources(settings, 1000, stop.signal).then((all) => {
    reports = all;
  });
  await expect.poll(() => status.mock.calls.length).toBeGreaterThan(3);
  collectGarbage();
  await expect.poll(() => reports).toMatchObject([{ findings: [{ message: 'It did not answer in time.' }] }]);
});

test('a wrong config is a finding', async () => {
  const alerts = { rules: [{ pattern: '*', channels: ['pager'] }] };
  const { code, findings } = await doctor(
    { redis: [{ url: `redis://127.0.0.1:${await getPort()}` }], alerts },
    '--json',
  );
  expect([code, findings]).toMatchObject([
    1,
    [{ check: 'config', message: expect.stringMatching(/no known channel: pager/) }],
  ]);
});

test("it names the missing grants and ACLs, and a leader's lock is released only by name", async () => {
  const [zookeeper, ...servers] = await Promise.all([
    startZooKeeper(cleanup),
    ...SQL_PRODUCTS.map((each) => startSql(cleanup, each)),
  ]);
  const sql = [];
  for (const server of servers) {
    for (const [name, rights] of Object.entries({ reader: 'select', writer: 'select, update, delete' })) {
      const database = await server.database();
      await database.query(shedLockTable(server.product));
      await database.query(
        'create table int_lock (lock_key char(36), region varchar(100), client_id char(36), created_date timestamp not null, primary key (lock_key, region))',
      );
      sql.push({ name: `${server.product}-${name}`, url: await database.userUrl(rights) });
    }
  }
  const { client } = zookeeper;
  await client.create('/guarded', '', { acl: [{ scheme: 'world', id: 'anyone', permissions: 1 | 4 }] });
  await client.joinMutex('/guarded');
  await client.create(`/leader/_c_${randomUUID()}-latch-`, 'node-1', { ephemeral: true, sequential: true });

  const store = (await servers[1].database()).url;
  const { of, findings } = await doctor({ sql, zookeeper: [{ name: 'zk', url: zookeeper.url }], store }, '--json');
  expect(findings[1]).toMatchObject({ check: 'store', status: 'ok', message: expect.stringMatching(/no store yet/) });
  for (const product of SQL_PRODUCTS) {
    expect(of(`${product}-reader`, 'acting')[0].missingRights?.sort()).toEqual([
      'DELETE on int_lock',
      'UPDATE on shedlock',
    ]);
    expect(of(`${product}-writer`, 'acting')).toMatchObject([{ status: 'ok' }]);
  }
  const stock = await doctor({ sql: [{ name: 'stock', url: (await servers[0].database()).url }] }, '--json');
  expect([stock.code, stock.of('stock', 'watching')]).toMatchObject([
    0,
    [{ status: 'ok' }, { status: 'notice', missingRights: ['plugin metadata_lock_info'] }],
  ]);
  expect(of('zk', 'acting')[0].missingRights).toEqual(['DELETE /guarded']);

  const { api, url } = await watch(zookeeper.url);
  await api.lock('/leader');
  const { token } = (await api.post('/tokens', { name: 'runbook', role: 'admin' })).body;
  const release = (...more) =>
    runCommand(['locks', 'release', '/leader', '--reason', 'hung', '--yes', '--url', url, '--token', token, ...more]);
  expect(await release()).toMatchObject({ code: 2, stderr: expect.stringContaining('--confirm') });
  expect((await release('--confirm', '/leader')).code).toBe(0);
  expect(await client.children('/leader')).toEqual([]);
});

import { sql } from 'kysely';
import { isRefusal } from '@/server/refusal';
import type { Row } from '../../connection';
import type { SqlDatabase, Statement } from '../../database';
import { type AdvisoryServer, type Claim, type ClaimList, MAX_CLAIMS } from './claims';
import { lockNameIn } from './get-lock-text';

interface Abilities {
  /** Where the server lists every user lock. With neither, only known names can be asked after. */
  list: 'performance-schema' | 'plugin' | null;
  /** Other accounts' connections and transactions are visible. */
  process: boolean;
}

const PROBE_EVERY_MS = 30_000;
const MAX_NAMES = 200;

/** What listing advisory locks can lack. No other lock needs any of it, and a default server or user has little of it. */
export const ADVISORY_NEEDS = {
  process: 'PROCESS',
  plugin: 'plugin metadata_lock_info',
  instrument: 'instrument wait/lock/metadata/sql/mdl',
  schema: 'SELECT on performance_schema.*',
};

const LISTS: Record<NonNullable<Abilities['list']>, Statement> = {
  'performance-schema': sql`select object_name as name, lock_status as status, processlist_id as id,
      processlist_host as host, processlist_time * 1000 as waited
    from performance_schema.metadata_locks join performance_schema.threads on thread_id = owner_thread_id
    where object_type = 'USER LEVEL LOCK' and lock_status in ('GRANTED', 'PENDING')`,
  plugin: sql`select table_schema as name, 'GRANTED' as status, thread_id as id
    from information_schema.metadata_lock_info where lock_type = 'User lock'`,
};

/** The locks of GET_LOCK, which belong to the whole server and not to one database. */
export class MysqlAdvisory implements AdvisoryServer {
  missingRights: string[] = [];
  private abilities: Abilities = { list: null, process: false };
  private probeAt = 0;
  private heldNames: string[] = [];

  constructor(
    private readonly database: SqlDatabase,
    private readonly knownNames: string[],
  ) {
    database.on('up', () => {
      this.probeAt = 0;
    });
  }

  async list(): Promise<ClaimList> {
    if (Date.now() >= this.probeAt) await this.probe();
    const { list, process } = this.abilities;
    const listed = list && (await this.database.read(sql`${LISTS[list]} order by 3, 1 limit ${sql.lit(MAX_CLAIMS)}`));
    const rows = list === 'performance-schema' && listed ? listed : await this.withProcesses(listed);
    const busy = process && rows.length ? await this.sessionsInTransaction() : undefined;
    const claims = rows.map(
      ({ name = null, status, id = null, host, waited }): Claim => ({
        name,
        granted: status === 'GRANTED',
        session: id,
        birth: host ?? null,
        // The process list adds the client's port.
        host: (list === 'performance-schema' ? host : host?.replace(/:\d+$/, '')) ?? undefined,
        waitedMs: Number(waited ?? 0),
        inTransaction: busy?.has(id),
      }),
    );
    const showsWaiters = process || list === 'performance-schema';
    return { claims, complete: listed !== null && listed.length < MAX_CLAIMS, showsWaiters };
  }

  end({ name, session }: Claim): Promise<boolean> {
    // KILL takes no condition, so the check goes just before it, on the same connection.
    return this.database.transaction(async ({ read, write }) => {
      const [holder] = await read(sql`select is_used_lock(${name}) as id`);
      if (holder?.id !== session) return false;
      await write(sql`kill connection ${sql.lit(Number(session))}`);
      return true;
    });
  }

  /** Here waiters show only in the process list, and their lock's name only in the text of their statement. */
  private async withProcesses(listed: Row[] | null): Promise<Row[]> {
    if (listed?.length === 0) return [];
    const waiters = await this.database.read(sql`select id as id, host as host, time * 1000 as waited,
        left(info, 1000) as text
      from information_schema.processlist where state = 'User lock' order by time desc, id limit ${sql.lit(MAX_CLAIMS)}`);
    const awaited = waiters.map(({ text }) => lockNameIn(text ?? ''));
    const holders = listed ?? (await this.holdersOf(awaited.filter((name) => name !== null)));
    if (!holders.length) return [];

    const ids = [...new Set(holders.map(({ id }) => Number(id)))].map((id) => sql.lit(id));
    const processes = await this.database.read(
      sql`select id as id, host as host from information_schema.processlist where id in (${sql.join(ids)})`,
    );
    const hosts = new Map(processes.map(({ id, host }) => [id, host]));
    return [
      ...holders.map((holder) => ({ ...holder, host: hosts.get(holder.id) ?? null })),
      ...waiters.map((waiter, index) => ({ ...waiter, name: awaited[index] ?? null })),
    ];
  }

  private async holdersOf(awaited: string[]): Promise<Row[]> {
    const names = [...new Set([...this.knownNames, ...this.heldNames, ...awaited])].slice(0, MAX_NAMES);
    if (!names.length) return [];
    const asks = names.map((name, index) => sql`is_used_lock(${name}) as ${sql.id(`n${index}`)}`);
    const [ids] = await this.database.read(sql`select ${sql.join(asks)}`);
    const holders = names.map((name, index) => ({ name, status: 'GRANTED', id: ids?.[`n${index}`] ?? null }));
    const held = holders.filter(({ id }) => id !== null);
    this.heldNames = held.map(({ name }) => name);
    return held;
  }

  private async sessionsInTransaction(): Promise<Set<string | null | undefined>> {
    const rows = await this.database.read(sql`select trx_mysql_thread_id as id from information_schema.innodb_trx`);
    return new Set(rows.map(({ id }) => id));
  }

  private async probe(): Promise<void> {
    const process = (await this.attempt(sql`select 1 from information_schema.innodb_trx limit 1`)) !== null;
    const instruments = await this.attempt(sql`select 1 from performance_schema.setup_instruments
      where name = 'wait/lock/metadata/sql/mdl' and enabled = 'YES' and @@performance_schema`);
    const offers = async (list: keyof typeof LISTS): Promise<boolean> =>
      (await this.attempt(sql`${LISTS[list]} limit 1`)) !== null;
    const instrumented = Boolean(instruments?.length) && (await offers('performance-schema'));
    const list = instrumented ? 'performance-schema' : process && (await offers('plugin')) ? 'plugin' : null;
    [this.abilities, this.probeAt] = [{ list, process }, Date.now() + PROBE_EVERY_MS];

    const mariadb = this.database.version?.startsWith('MariaDB');
    const forMysql = instruments ? ADVISORY_NEEDS.instrument : ADVISORY_NEEDS.schema;
    const forList = mariadb ? process && ADVISORY_NEEDS.plugin : forMysql;
    this.missingRights = [!process && ADVISORY_NEEDS.process, !list && forList].filter((right) => right !== false);
  }

  /** Null if the server will not, or cannot, answer this. */
  private attempt(statement: Statement): Promise<Row[] | null> {
    return this.database
      .read(statement)
      .catch((error) => (isRefusal(error, 'source-down') ? Promise.reject(error) : null));
  }
}

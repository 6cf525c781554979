import { EventEmitter } from 'node:events';
import {
  DummyDriver,
  Kysely,
  MysqlAdapter,
  MysqlIntrospector,
  MysqlQueryCompiler,
  PostgresQueryCompiler,
  type RawBuilder,
} from 'kysely';
import { isRefusal, Refusal, unansweredWrite } from '@/server/refusal';
import { pause } from '@/server/repeat';
import { sourceDown } from '../problems';
import type { Dialect, SqlAddress } from './address';
import type { Connection, Result, Row } from './connection';
import { MysqlConnection } from './mysql-connection';
import { PostgresConnection } from './postgres-connection';
import { describeProblem, isTlsFailure, serverRefusal } from './problems';
import { Turns } from './turns';

/** Made with Kysely's `sql` template, so that values are parameters and identifiers are quoted. */
export type Statement = RawBuilder<unknown>;

export interface Statements {
  /** Every value is text or null. Give columns lower-case aliases, which both dialects keep. */
  read<Shape = Row>(statement: Statement): Promise<Shape[]>;
  /** Gives the number of rows matched. */
  write(statement: Statement): Promise<number>;
}

const MAX_READERS = 3;
/** A connection for each lock of a bulk release would use up those that the applications need. */
const MAX_WRITERS = 6;
const WRITE_PATIENCE = {
  ms: 5000,
  refusal: () => new Refusal(503, 'source-refused', 'The writes ahead of this one took too long, so it was not sent.'),
};
const CONNECT_TIMEOUT_MS = 5000;
const HEARTBEAT_EVERY_MS = 400;
const HEARTBEAT_TIMEOUT_MS = 1200;
const RECONNECT_EVERY_MS = 1000;

const HEARTBEATS: Record<Dialect, string> = {
  mysql: `select version() as version, timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000 as now,
    timestampdiff(second, utc_timestamp(), now()) as zone`,
  postgres: `select current_setting('server_version') as version, extract(epoch from now()) * 1000 as now,
    extract(timezone from now()) as zone`,
};

/** One MySQL, MariaDB or PostgreSQL server. Every failure is a Refusal, and nothing is ever sent twice. */
export class SqlDatabase extends EventEmitter<{ change: []; up: [] }> implements Statements {
  readonly dialect: Dialect;
  up = false;
  /** Null while it is up, and until the first attempt has ended. */
  problem: string | null = null;
  heardAt?: number;
  /** Such as `MariaDB 10.11.19`, `MySQL 8.4.2` or `PostgreSQL 15.18`. */
  version: string | null = null;
  roundTripMs = 0;
  /** How far the server's clock is ahead of ours. */
  clockAheadMs = 0;
  /** How far the zone of our sessions, which is the server's default, is ahead of UTC. */
  zoneOffsetMs = 0;
  private readonly compiler: Kysely<unknown>;
  private readonly connections = new Set<Connection>();
  private readonly idle: Connection[] = [];
  private readonly readers = new Turns(MAX_READERS);
  private readonly writers = new Turns(MAX_WRITERS);
  /** TLS was only preferred, and the server has none. It is tried again after an outage. */
  private withoutTls = false;

  constructor(readonly address: SqlAddress) {
    super();
    this.dialect = address.dialect;
    this.compiler = compilerFor(address.dialect);
  }

  start(signal: AbortSignal): void {
    signal.addEventListener('abort', () => {
      this.up = false;
      for (const connection of this.connections) connection.close();
    });
    void this.keepInTouch(signal);
  }

  /** Throws `source-down`, `missing-right` or `source-refused`. */
  read<Shape = Row>(statement: Statement): Promise<Shape[]> {
    return this.readers.run(async () => {
      const connection = await this.take();
      const { rows } = await this.run(connection, statement).finally(() => this.giveBack(connection));
      return rows as Shape[];
    });
  }

  /** In a transaction of its own, so that a server that thaws after we gave up does not apply it. */
  write(statement: Statement): Promise<number> {
    return this.transaction(({ write }) => write(statement));
  }

  /**
   * Commits if the work resolves, and rolls back if it throws. It never waits behind reads. Throws as `read` does, or
   * `unknown` if the server fell silent after a write was sent.
   */
  transaction<Value>(work: (statements: Statements) => Promise<Value>): Promise<Value> {
    return this.writers.run(() => this.transact(work), WRITE_PATIENCE);
  }

  private async transact<Value>(work: (statements: Statements) => Promise<Value>): Promise<Value> {
    const connection = await this.take();
    let wrote = false;
    try {
      await this.run(connection, 'start transaction');
      const value = await work({
        read: async <Shape>(statement: Statement) => (await this.run(connection, statement)).rows as Shape[],
        write: async (statement) => {
          wrote = true;
          return (await this.run(connection, statement)).matched;
        },
      });
      await this.run(connection, 'commit');
      return value;
    } catch (error) {
      if (wrote && isRefusal(error, 'source-down')) throw unansweredWrite('The database');
      await connection.run('rollback').catch(() => connection.destroy());
      throw error;
    } finally {
      this.giveBack(connection);
    }
  }

  private async run(connection: Connection, statement: Statement | string): Promise<Result> {
    const { sql, parameters } =
      typeof statement === 'string' ? { sql: statement, parameters: [] } : statement.compile(this.compiler);
    try {
      return await connection.run(sql, parameters);
    } catch (error) {
      const refusal = serverRefusal(error);
      if (refusal) throw refusal;
      connection.destroy();
      throw sourceDown(describeProblem(error));
    }
  }

  private async take(): Promise<Connection> {
    if (!this.up) throw sourceDown(this.problem ?? 'The database is not connected.');
    // In turn, so that none is idle for long enough for MySQL to close it.
    for (let connection = this.idle.shift(); connection; connection = this.idle.shift()) {
      if (!connection.closed) return connection;
    }
    return this.connect().catch((error) => Promise.reject(sourceDown(describeProblem(error))));
  }

  private giveBack(connection: Connection): void {
    if (this.idle.length >= MAX_READERS) connection.close();
    else if (!connection.closed) this.idle.push(connection);
  }

  private async connect(): Promise<Connection> {
    const plain = { ...this.address, tls: undefined };
    if (this.withoutTls) return this.connectTo(plain);
    try {
      return await this.connectTo(this.address);
    } catch (error) {
      if (!this.address.tls?.optional || !isTlsFailure(error)) throw error;
      const connection = await this.connectTo(plain);
      this.withoutTls = true;
      return connection;
    }
  }

  private async connectTo(address: SqlAddress): Promise<Connection> {
    for (const each of this.connections) if (each.closed) this.connections.delete(each);
    const connection = new (this.dialect === 'mysql' ? MysqlConnection : PostgresConnection)(address);
    this.connections.add(connection);
    try {
      await connection.open(CONNECT_TIMEOUT_MS);
    } catch (error) {
      connection.destroy();
      throw error;
    }
    return connection;
  }

  /** On a connection of its own, so that a slow query is not taken for an outage. */
  private async keepInTouch(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const connection = await this.connect();
        while (!signal.aborted) {
          await this.beat(connection);
          await pause(HEARTBEAT_EVERY_MS, signal);
        }
      } catch (error) {
        if (!signal.aborted) this.goDown(error);
      }
      await pause(RECONNECT_EVERY_MS, signal);
    }
  }

  private async beat(connection: Connection): Promise<void> {
    const sentAt = Date.now();
    const { rows } = await connection.run(HEARTBEATS[this.dialect], [], HEARTBEAT_TIMEOUT_MS);
    const { version, now, zone } = rows[0] ?? {};
    this.heardAt = Date.now();
    this.roundTripMs = this.heardAt - sentAt;
    // The server read its clock at some point of the round trip, so only what lies outside it is surely skew.
    this.clockAheadMs = Math.round(Math.max(Number(now) - this.heardAt, 0) + Math.min(Number(now) - sentAt, 0));
    this.zoneOffsetMs = Number(zone) * 1000;
    if (this.up) return;
    const product = this.dialect === 'postgres' ? 'PostgreSQL' : version?.includes('MariaDB') ? 'MariaDB' : 'MySQL';
    this.version = `${product} ${/^[\d.]*/.exec(version ?? '')?.[0]}`;
    [this.up, this.problem] = [true, null];
    this.emit('up');
    this.emit('change');
  }

  private goDown(error: unknown): void {
    const before = this.problem;
    [this.up, this.problem, this.withoutTls] = [false, describeProblem(error), false];
    for (const connection of this.connections) connection.destroy(new Error(this.problem));
    if (this.problem !== before) this.emit('change');
  }
}

/** It only compiles. Kysely's own drivers cannot give up on a server that has frozen. */
function compilerFor(dialect: Dialect): Kysely<unknown> {
  return new Kysely({
    dialect: {
      createQueryCompiler: () => (dialect === 'mysql' ? new MysqlQueryCompiler() : new PostgresQueryCompiler()),
      createAdapter: () => new MysqlAdapter(),
      createDriver: () => new DummyDriver(),
      createIntrospector: (kysely) => new MysqlIntrospector(kysely),
    },
  });
}

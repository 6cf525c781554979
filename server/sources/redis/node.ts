import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { Redis, type RedisOptions } from 'ioredis';
import { type Bytes, toBuffer } from '@/server/bytes';
import { pause, repeat } from '@/server/repeat';
import { type Endpoint, endpointLabel } from '../endpoint';
import { sourceDown } from '../problems';
import { type Abilities, probeAbilities } from './abilities';
import {
  describeProblem,
  isForbidden,
  isMisplaced,
  isReplyError,
  readFailure,
  sourceRefused,
  writeFailure,
} from './problems';
import { type Command, isFailure, type Reply } from './replies';
import { defineScript, type Script } from './script';

const HEARTBEAT_MS = 400;
const SILENCE_MS = 1100;

const BATCH = defineScript(`
  local function plain(reply)
    if reply == false then return cjson.null end
    if type(reply) ~= 'table' or reply.err then return reply end
    if reply.ok then return reply.ok end
    for index, item in ipairs(reply) do
      if type(item) ~= 'string' then reply[index] = plain(item) end
    end
    return reply
  end
  local replies = {}
  for index, command in ipairs(input) do replies[index] = plain(redis.pcall(unpack(command))) end
  return replies`);

/** One server: a connection that repairs itself, a heartbeat that notices silence, and byte-exact commands. */
export class RedisNode extends EventEmitter<{ up: []; down: [] }> {
  readonly label: string;
  readonly client: Redis;
  up = false;
  problem: string | null = null;
  heardAt: number | null = null;
  /** The server's clock minus ours. */
  clockOffsetMs = 0;
  /** The quickest recent round trip, which is network time rather than work for the server. */
  roundTripMs = 0;
  /** Counts the times that a command was sent with none under way, each of which waits for the network once. */
  roundTrips = 0;
  /** Counts the times that it came up, so that work can tell whether it went down in between. */
  epoch = 0;
  private underWay = 0;
  private probed: Abilities | undefined;
  private beats: { tookMs: number; offsetMs: number }[] = [];

  constructor(
    readonly endpoint: Endpoint,
    private readonly options: RedisOptions,
    readonly signal: AbortSignal,
    /** In a cluster, finds the master that a redirection names. */
    private readonly peerAt?: (host: string, port: number) => RedisNode | undefined,
  ) {
    super();
    this.setMaxListeners(0);
    this.label = endpointLabel(endpoint);
    signal.addEventListener('abort', () => {
      this.up = false;
      this.problem = `${this.label} is no longer a master.`;
    });
    this.client = this.openConnection();
    this.client.on('error', (error) => this.fail(describeProblem(error)));
    this.client.on('close', () => {
      this.probed = undefined;
      this.fail(this.problem ?? 'The connection was closed.');
    });
    this.client.once('ready', () => void repeat(HEARTBEAT_MS, signal, () => this.beat()));
  }

  get abilities(): Abilities {
    return this.requireUp();
  }

  /** Refuses at once when the server is down, so that no request waits for it. */
  requireUp(): Abilities {
    if (!this.up || !this.probed) throw sourceDown(this.problem);
    return this.probed;
  }

  /** Repeats a step for as long as this is a master, leaving it out while the server is down. */
  whileUp(everyMs: number, step: () => unknown): void {
    void repeat(everyMs, this.signal, () => this.up && step());
  }

  openConnection(): Redis {
    const client = new Redis(this.options);
    this.signal.addEventListener('abort', () => client.disconnect());
    return client;
  }

  async call(...command: Command): Promise<Reply> {
    const reply = await this.tolerate(command);
    if (isFailure(reply)) throw sourceRefused(reply.err);
    return reply;
  }

  /** Runs read commands in one round trip, and as one snapshot where scripts are allowed. */
  async batch(commands: readonly Command[]): Promise<Reply[]> {
    if (!commands.length) return [];
    if (!this.abilities.scripts) return Promise.all(commands.map((command) => this.tolerate(command)));
    const input = commands.map((command) => command.map(String));
    const replies = await this.read<Reply[]>(BATCH, input);
    if (!replies.some(isMisplaced)) return replies;
    return Promise.all(
      commands.map((command, index) =>
        isMisplaced(replies[index]) ? this.tolerate(command) : (replies[index] ?? null),
      ),
    );
  }

  async read<Output>(script: Script, input: unknown): Promise<Output> {
    const command = this.abilities.scripts ?? 'eval';
    const argument = toBuffer(JSON.stringify(input));
    try {
      const reply = await this.exchange(command.replace('eval', 'evalsha'), [script.sha, 0, argument]).catch(
        (error) => {
          if (!isReplyError(error) || !/^(NOSCRIPT|NOPERM)/.test(error.message)) throw error;
          return this.exchange(command, [script.lua, 0, argument]);
        },
      );
      return parseOutput(reply);
    } catch (error) {
      throw readFailure(error);
    }
  }

  /** Sent once, with the script's whole text, so that no failure calls for a second try. */
  async write<Output>(script: Script, keys: readonly Bytes[], input: unknown): Promise<Output> {
    this.requireUp();
    try {
      const argument = toBuffer(JSON.stringify(input));
      return parseOutput(await this.exchange('eval', [script.lua, keys.length, ...keys.map(toBuffer), argument]));
    } catch (error) {
      throw writeFailure(error);
    }
  }

  /** A read that the server may refuse, which comes back as `{ err }`. It follows a key that has moved. */
  async tolerate(command: Command): Promise<Reply> {
    const reply = await this.send(command);
    const [, kind, host, port] = (isFailure(reply) && /^(MOVED|ASK) \d+ (.*):(\d+)$/.exec(reply.err)) || [];
    const peer = kind ? this.peerAt?.(host || this.endpoint.host, Number(port)) : undefined;
    if (!peer?.up) return reply;
    if (kind === 'MOVED') return peer.send(command);
    // ASKING holds for the next command alone, so nothing may be awaited between the two.
    return (await Promise.all([peer.send(['ASKING']), peer.send(command)]))[1];
  }

  private async send([name, ...args]: Command): Promise<Reply> {
    this.requireUp();
    try {
      return toReply(await this.exchange(name, args.map(toArgument)));
    } catch (error) {
      if (isForbidden(error)) return { err: (error as Error).message };
      throw readFailure(error);
    }
  }

  private async exchange(name: string, args: (string | number | Buffer)[]): Promise<unknown> {
    if (!this.underWay) this.roundTrips += 1;
    this.underWay += 1;
    try {
      return await this.client.callBuffer(name, args);
    } finally {
      this.underWay -= 1;
    }
  }

  private async beat(): Promise<void> {
    if (this.client.status !== 'ready') return;
    const answered = new AbortController();
    void this.failOnSilence(answered.signal);
    try {
      const abilities = this.probed ?? (await this.prepare());
      const sentAt = performance.now();
      const time = abilities.clock ? await this.client.time() : void (await this.client.ping());
      this.noteBeat(performance.now() - sentAt, time && Number(time[0]) * 1000 + Number(time[1]) / 1000);
      this.probed = abilities;
      // A cluster that is down still answers the heartbeat and runs scripts, but reads no key.
      if (abilities.clusterState && /cluster_state:fail/.test(await this.client.cluster('INFO'))) {
        throw new Error('CLUSTERDOWN');
      }
    } catch (error) {
      return this.fail(describeProblem(error));
    } finally {
      answered.abort();
    }
    if (this.up || this.signal.aborted) return;
    this.up = true;
    this.problem = null;
    this.epoch += 1;
    this.emit('up');
  }

  private async prepare(): Promise<Abilities> {
    // ioredis carries on in database 0 when its own SELECT fails.
    if (this.options.db) await this.client.select(this.options.db);
    const abilities = await probeAbilities(this.client, this.peerAt !== undefined);
    const essential = ['SCAN', 'TYPE', 'PTTL', 'STRLEN', 'GET', 'HLEN', 'HKEYS', 'HGETALL', 'HEXISTS', 'HSTRLEN'];
    const lacking = essential.filter((right) => abilities.missing.has(right));
    if (lacking.length)
      throw new Error(`This Redis user may not run ${lacking.join(', ')}, which Lockwatch needs to read.`);
    this.beats = [];
    return abilities;
  }

  private noteBeat(tookMs: number, serverNow: number | undefined): void {
    this.heardAt = Date.now();
    const offsetMs = serverNow === undefined ? 0 : serverNow + tookMs / 2 - this.heardAt;
    this.beats = [...this.beats.slice(-19), { tookMs, offsetMs }];
    const quickest = this.beats.reduce((best, beat) => (beat.tookMs < best.tookMs ? beat : best));
    this.roundTripMs = quickest.tookMs;
    this.clockOffsetMs = Math.round(quickest.offsetMs);
  }

  private async failOnSilence(answered: AbortSignal): Promise<void> {
    await pause(SILENCE_MS, answered);
    // If this process was the one that stalled, the answer is already waiting in the socket.
    await setImmediate();
    if (!answered.aborted) this.fail('Redis does not answer.');
  }

  private fail(problem: string): void {
    if (this.signal.aborted || (!this.up && problem === this.problem)) return;
    this.up = false;
    this.problem = problem;
    this.emit('down');
  }
}

function toArgument(value: Bytes | number): Buffer | number {
  return typeof value === 'string' ? toBuffer(value) : value;
}

function toReply(value: unknown): Reply {
  if (Buffer.isBuffer(value)) return value.toString('latin1');
  return Array.isArray(value) ? value.map(toReply) : (value as number | null);
}

function parseOutput<Output>(reply: unknown): Output {
  return JSON.parse((reply as Buffer).toString('latin1'));
}

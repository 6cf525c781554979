import type { RedisNode } from './node';
import { infoField, readInfo } from './server-facts';

/** Tracking three prefixes adds 0.25 µs to every write, followed or not. From this rate, that is over 2% of a core. */
const HEAVY_WRITES_A_SECOND = 80_000;
const SAMPLE_EVERY_MS = 900;
const SAMPLES_TO_AGREE = 3;

/** Tells from the server's own counters when it takes so many writes that any tracking would slow it. */
export class WriteLoad {
  private heavy = false;
  private last: { at: number; changes: number; commands: number } | undefined;
  private rates: number[] = [];

  constructor(private readonly node: RedisNode) {}

  /** Never true where INFO is forbidden. */
  async isHeavy(): Promise<boolean> {
    if (performance.now() - (this.last?.at ?? Number.NEGATIVE_INFINITY) >= SAMPLE_EVERY_MS) await this.sample();
    if (this.rates.length === SAMPLES_TO_AGREE) {
      if (this.rates.every((rate) => rate >= HEAVY_WRITES_A_SECOND)) this.heavy = true;
      if (this.rates.every((rate) => rate < HEAVY_WRITES_A_SECOND / 2)) this.heavy = false;
    }
    return this.heavy;
  }

  private async sample(): Promise<void> {
    if (this.node.abilities.missing.has('INFO')) return;
    const text = await readInfo(this.node, ['persistence', 'stats']);
    const { last } = this;
    const [changes = 0, commands = 0] = ['rdb_changes_since_last_save', 'total_commands_processed'].map((name) =>
      Number(infoField(text, name) ?? 0),
    );
    this.last = { at: performance.now(), changes, commands };
    // A save or a restart sets a counter back.
    if (!last || changes < last.changes || commands < last.commands) return;
    // Each counts too much: one every field of a write, and the other reads too.
    const writes = Math.min(changes - last.changes, commands - last.commands);
    this.rates = [...this.rates, (1000 * writes) / (this.last.at - last.at)].slice(-SAMPLES_TO_AGREE);
  }
}

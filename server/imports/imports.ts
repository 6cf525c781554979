import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { toInstant } from '@/lib/instant';
import { MAX_DELAY_MS } from '@/lib/limits';
import type { ImportPreview, ImportQuery, RowError } from '@/lib/schemas/imports';
import type { Operation } from '@/lib/schemas/operations';
import type { AuditLog, Intent } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import { chunksOf, weighedChunksOf } from '../chunks';
import type { Operations } from '../operations/operations';
import { maskedFields, type PayloadFormats } from '../queues/payload-formats';
import type { QueueIndex, TrackedQueue } from '../queues/queue-index';
import { placeOf, recount, requireWritable } from '../queues/write-rules';
import { messageOf, Refusal } from '../refusal';
import { sourceDown } from '../sources/problems';
import type { ImportLedger } from './import-ledger';
import { type ImportFile, type ImportRow, readFile } from './read-file';
import { errorAt } from './row-errors';

interface Collaborators {
  queues: QueueIndex;
  payloads: PayloadFormats;
  audit: AuditLog;
  operations: Operations;
  ledger: ImportLedger;
}

type Status = ImportPreview['rows'][number]['status'];

interface Plan {
  rows: ImportRow[];
  errors: RowError[];
  statusOf(row: ImportRow): Status;
}

const ROWS_PER_BATCH = 2000;
const BYTES_PER_BATCH = 4 * 1024 * 1024;
/** A row in doubt is sent again only if its first copy cannot be delivered and gone before the second arrives. */
const RESEND_MARGIN_MS = 10_000;

/** Schedules the rows of a file, each once however often it is sent. */
export class Imports {
  /** Imports into one queue take turns, so that each sees all that the last has sent. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(private readonly parts: Collaborators) {}

  async preview(queueId: string, bytes: Buffer, query: ImportQuery, actor: Actor): Promise<ImportPreview> {
    const queue = this.parts.queues.get(queueId);
    const file = await this.read(queue, bytes, query);
    const { rows, errors, statusOf } = await this.plan(queue, file, query);
    const counts = { new: 0, already: 0, unknown: 0, errors: errors.length };
    const shown: ImportPreview['rows'] = [];
    for (const chunk of chunksOf(rows, ROWS_PER_BATCH)) {
      for (const each of chunk) {
        const { row, dueAt, name = null, text } = each;
        const status = statusOf(each);
        counts[status] += 1;
        if (shown.length !== query.limit) shown.push({ row, dueAt: toInstant(dueAt), name, payload: text, status });
      }
      await setImmediate();
    }
    return {
      columns: file.columns,
      rows: shown,
      errors: errors.slice(0, query.limit),
      keptFields: maskedFields(file.keptFields, this.parts.payloads.maskFor(actor)),
      counts,
    };
  }

  async start(queueId: string, bytes: Buffer, query: ImportQuery, actor: Actor): Promise<Operation> {
    const { queues, audit, operations } = this.parts;
    const queue = queues.get(queueId);
    const details = { ...placeOf(queue), ...query, bytes: bytes.length, sha256: hash('sha256', bytes) };
    const intent: Intent = { actor, action: 'message.import', target: queue.reading.name, details };
    const earlier = this.turns.get(queue.id);

    const check = async (): Promise<Plan> => {
      requireWritable(queue);
      await earlier;
      requireUp(queue);
      const plan = await this.plan(queue, await this.read(queue, bytes, query), query);
      if (plan.errors.length) throw refusalFor(plan.errors);
      return plan;
    };
    const started = check().then(
      (plan) => {
        const count = plan.rows.length;
        return operations.start({ ...intent, details: { ...details, count } }, count, () => this.send(queue, plan));
      },
      async (error) => {
        await audit.record(intent, 'refused', messageOf(error));
        throw error;
      },
    );
    this.turns.set(
      queue.id,
      Promise.allSettled([earlier, started.then(({ id }) => operations.finished(id))]).then(() => undefined),
    );
    return started;
  }

  private read(queue: TrackedQueue, bytes: Buffer, query: ImportQuery): Promise<ImportFile> {
    const { payloads } = this.parts;
    const { codec, template } = query;
    const [sample, another] = payloads
      .templates(queue)
      .filter(({ id, name, shape }) =>
        template ? id === template : name === null && (!codec || shape.codec === codec),
      );
    const encode = payloads.encoderFor(queue, { codec, template });
    return readFile(bytes, query, {
      fields: sample && !another ? sample.shape.fields : [],
      // A mask in a file stands for a value of the message it was exported from, not for the template's.
      encode: (text) => encode(payloads.mask.restore(text)),
    });
  }

  /** A time in the past is an error only in a row that was never sent. */
  private async plan(queue: TrackedQueue, file: ImportFile, { resend }: ImportQuery): Promise<Plan> {
    const arrived = await this.parts.ledger.lookUp(queue.id, file.rows);
    const dueHeader = file.columns.find(({ role }) => role === 'due')?.header;
    const errors = [...file.errors];
    const now = Date.now();
    const rows = file.rows.filter(({ row, dueAt, dueText, fingerprint }) => {
      if (arrived.get(fingerprint) !== undefined || (dueAt >= now && dueAt <= now + MAX_DELAY_MS)) return true;
      errors.push(errorAt(row, dueAt < now ? 'due-in-past' : 'due-too-late', dueHeader, dueText));
      return false;
    });
    const statusOf = ({ fingerprint, dueAt }: ImportRow): Status => {
      const confirmed = arrived.get(fingerprint);
      if (confirmed === undefined) return 'new';
      if ((!confirmed || resend) && dueAt > Date.now() + RESEND_MARGIN_MS) return 'new';
      return confirmed ? 'already' : 'unknown';
    };
    return { rows, errors: errors.sort((a, b) => a.row - b.row), statusOf };
  }

  /** Not paced like a scan: rows may be due soon, and the source serves others between its short calls. */
  private async *send(queue: TrackedQueue, { rows, statusOf }: Plan): AsyncGenerator<string[]> {
    try {
      for (const batch of weighedChunksOf(rows, ROWS_PER_BATCH, BYTES_PER_BATCH, ({ payload }) => payload.length)) {
        const statuses = batch.map(statusOf);
        const fresh = batch.filter((_row, at) => statuses[at] === 'new');
        const lanes = await Promise.allSettled(lanesOf(fresh).map((lane) => this.add(queue, lane)));
        const outcomes = lanes.flatMap((lane) => (lane.status === 'fulfilled' ? lane.value : []));
        const failures = lanes.flatMap((lane) => (lane.status === 'rejected' ? [lane.reason] : []));
        yield [...outcomes, ...statuses.filter((status) => status !== 'new')];
        if (failures.length) throw failures.find(({ code }) => code === 'unknown') ?? failures[0];
      }
    } finally {
      await recount(queue);
    }
  }

  private async add(queue: TrackedQueue, rows: readonly ImportRow[]): Promise<string[]> {
    const messages = rows.map(({ payload, dueAt, name, fingerprint }) => ({
      payload,
      dueAt,
      name,
      uniqueId: `import-${fingerprint}`,
    }));
    const results = await this.parts.ledger.record(queue.id, rows, () => queue.handle.add(messages));
    return results.map(({ added }) => (added ? 'scheduled' : 'already'));
  }
}

/** Two, so that one call is prepared while the source runs the other. Rows due together stay in the file's order. */
function lanesOf(rows: readonly ImportRow[]): ImportRow[][] {
  const middle = rows[rows.length >> 1]?.dueAt ?? 0;
  return [rows.filter(({ dueAt }) => dueAt < middle), rows.filter(({ dueAt }) => dueAt >= middle)].filter(
    ({ length }) => length,
  );
}

/** Once an import has begun, its failure has to be reported as one that may have done something. */
function requireUp({ source, reading }: TrackedQueue): void {
  if (source.isDown(reading.key)) throw sourceDown(source.status().problem);
}

function refusalFor(errors: readonly RowError[]): Refusal {
  const causes = errors.slice(0, 3).map(({ message }) => message);
  if (errors.length > causes.length) causes.push(`A dry run lists all ${errors.length} errors.`);
  return new Refusal(422, 'invalid-rows', `Nothing was scheduled. ${causes.join(' ')}`);
}

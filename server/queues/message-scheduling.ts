import { toInstant } from '@/lib/instant';
import type { AuditAction } from '@/lib/schemas/audit';
import type { DuplicateRequest, ScheduleRequest } from '@/lib/schemas/message-actions';
import type { Operation } from '@/lib/schemas/operations';
import type { Message } from '@/lib/schemas/queues';
import type { AuditLog } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import type { Operations } from '../operations/operations';
import { Refusal } from '../refusal';
import type { NewMessage } from '../sources/queue-source';
import type { ActionRecords } from './action-records';
import type { Idempotency } from './idempotency';
import { requireJobs } from './job-reads';
import { readOne } from './message-reads';
import type { PayloadFormats } from './payload-formats';
import type { QueueIndex, TrackedQueue } from './queue-index';
import { changedNothing, dueTimeOf, placeOf, recount, requireWritable } from './write-rules';

interface Collaborators {
  queues: QueueIndex;
  payloads: PayloadFormats;
  audit: AuditLog;
  idempotency: Idempotency;
  operations: Operations;
  actionRecords: ActionRecords;
}

/** Adds messages: new ones, copies, and cancelled ones from their audit record. */
export class MessageScheduling {
  constructor(private readonly parts: Collaborators) {}

  schedule(queueId: string, request: ScheduleRequest, actor: Actor, key?: string): Promise<Message> {
    return this.once(actor, key, [queueId, request], async () => {
      const queue = this.parts.queues.get(queueId);
      const dueAt = dueTimeOf(request);
      const payload = this.parts.payloads.encode(queue, request.payload, request);
      return this.add(
        queue,
        { payload, dueAt, name: request.name, overrides: request.options },
        'message.schedule',
        actor,
      );
    });
  }

  duplicate(
    queueId: string,
    messageId: string,
    request: DuplicateRequest,
    actor: Actor,
    key?: string,
  ): Promise<Message> {
    return this.once(actor, key, [queueId, messageId, request], async () => {
      const queue = this.parts.queues.get(queueId);
      const dueAt = dueTimeOf(request);
      const original = await readOne(queue, messageId);
      if (original.damaged)
        throw new Refusal(422, 'invalid-payload', 'This message is malformed, so it cannot be copied.');
      if (!original.size || original.payload.length < original.size)
        throw new Refusal(422, 'invalid-payload', 'This message cannot be read whole, so it cannot be copied.');
      const payload =
        request.payload === undefined
          ? original.payload
          : this.parts.payloads.encode(queue, request.payload, { like: original.payload });
      const name = request.name ?? original.name ?? undefined;
      return this.add(
        queue,
        { payload, dueAt, name, options: original.options, overrides: request.options },
        'message.duplicate',
        actor,
      );
    });
  }

  /** Puts back each message once. One whose time has passed is due at once. */
  async restore(auditId: string, actor: Actor): Promise<Operation> {
    const { audit, actionRecords, operations, queues } = this.parts;
    const { target, restorable } = await audit.get(auditId, actor);
    if (!restorable) throw new Refusal(409, 'gone', 'This record has no cancelled message left to restore.');
    const queue = queues.get(await actionRecords.queueOf(Number(auditId)));
    const intent = {
      actor,
      action: 'message.restore',
      target,
      details: { ...placeOf(queue), fromAuditRecord: auditId, count: restorable },
    } as const;

    return operations.start(intent, restorable, async function* () {
      requireWritable(queue);
      try {
        for await (const { messages, giveBack } of actionRecords.claimRestorable(Number(auditId))) {
          const added = await queue.handle.add(messages).catch(async (error) => {
            if (changedNothing(error)) await giveBack();
            throw error;
          });
          yield added.map((each) => (each.added ? 'done' : 'changed'));
        }
      } finally {
        await recount(queue);
      }
    });
  }

  private once(actor: Actor, key: string | undefined, request: unknown, act: () => Promise<Message>): Promise<Message> {
    return key ? this.parts.idempotency.once(`${actor.id} ${key}`, request, act) : act();
  }

  private add(queue: TrackedQueue, message: NewMessage, action: AuditAction, actor: Actor): Promise<Message> {
    const { payloads } = this.parts;
    const { text, codec } = payloads.decode(queue, message.payload, payloads.maskFor(actor));
    const { name = null, overrides } = message;
    const dueAt = toInstant(message.dueAt);
    const details = {
      ...placeOf(queue),
      name,
      dueAt,
      codec,
      options: overrides,
      payload: payloads.decode(queue, message.payload, payloads.mask).text,
    };
    return this.parts.audit.perform({ actor, action, target: queue.reading.name, details }, 'scheduled', async () => {
      requireWritable(queue);
      if (overrides) requireJobs(queue);
      const uniqueId = overrides?.jobId;
      const [added] = await queue.handle.add([{ ...message, uniqueId }]);
      if (uniqueId && !added?.added)
        throw new Refusal(
          409,
          'duplicate-id',
          `This queue already has a job with the id ${uniqueId}, so none was added.`,
        );
      await recount(queue);
      const payload = { text, codec, truncated: false, bytes: message.payload.length };
      return {
        id: added?.id ?? '',
        state: 'delayed',
        name,
        dueAt,
        createdAt: toInstant(Date.now()),
        finishedAt: null,
        attempts: null,
        repeats: false,
        payload,
        error: null,
      };
    });
  }
}

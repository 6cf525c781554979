import { toInstant } from '@/lib/instant';
import { MAX_DELAY_MS } from '@/lib/limits';
import { actionsFor, type MessageAction } from '@/lib/message-actions';
import type { MessageState } from '@/lib/message-states';
import type { BulkRequest, Changed, EditRequest, Timing } from '@/lib/schemas/message-actions';
import type { Operation } from '@/lib/schemas/operations';
import type { AuditLog } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import type { Operations } from '../operations/operations';
import { Refusal } from '../refusal';
import type { MessageChange, StoredMessage } from '../sources/queue-source';
import type { ActionRecords } from './action-records';
import { requireJobs } from './job-reads';
import { isFinished, type Plan, PlanRun } from './message-plans';
import { readOne, revisionOf } from './message-reads';
import type { PayloadFormats } from './payload-formats';
import type { JobGroup } from './pending-children';
import type { QueueIndex } from './queue-index';
import type { Selections } from './selections';
import { dueTimeOf, placeOf, recount, requireWritable } from './write-rules';

interface Collaborators {
  queues: QueueIndex;
  payloads: PayloadFormats;
  audit: AuditLog;
  operations: Operations;
  actionRecords: ActionRecords;
  selections: Selections;
}

const NOT_DONE = {
  gone: 'The message is no longer in the queue: it was delivered or cancelled.',
  changed: 'The message has changed or moved on since you saw it, so it was left alone.',
};

/** Turns each request to change messages into a plan, under an audit record. */
export class MessageActions {
  constructor(private readonly parts: Collaborators) {}

  act(
    queueId: string,
    id: string,
    action: 'cancel' | 'deliver' | 'retry',
    actor: Actor,
    state?: MessageState,
  ): Promise<Changed> {
    return this.actOnOne(
      queueId,
      id,
      action,
      actor,
      {},
      (message) => ({ id, state: state ?? message.state, action }),
      state,
    );
  }

  async reschedule(queueId: string, id: string, timing: Timing, actor: Actor): Promise<Changed> {
    const dueAt = dueTimeOf(timing);
    const details = { dueAt: toInstant(dueAt) };
    return {
      ...(await this.actOnOne(queueId, id, 'reschedule', actor, details, ({ state }) => ({
        id,
        state,
        action: 'reschedule',
        dueAt,
      }))),
      ...details,
    };
  }

  prioritize(queueId: string, id: string, priority: number, actor: Actor): Promise<Changed> {
    const action = 'prioritize';
    return this.actOnOne(queueId, id, action, actor, { priority }, ({ state }) => ({ id, state, action, priority }));
  }

  async edit(queueId: string, id: string, { payload: text, revision }: EditRequest, actor: Actor): Promise<Changed> {
    const queue = this.parts.queues.get(queueId);
    const seen = await readOne(queue, id);
    const payload = this.parts.payloads.encode(queue, text, { like: seen.payload });
    return this.actOnOne(queueId, id, 'edit', actor, { payload: this.parts.payloads.mask.apply(text) }, (message) => {
      if (revisionOf(message) !== revision) throw new Refusal(409, 'changed', NOT_DONE.changed);
      return { id, state: message.state, action: 'edit', payload, was: message.payload };
    });
  }

  bulk(queueId: string, request: BulkRequest, actor: Actor): Promise<Operation> {
    const { queues, selections, operations } = this.parts;
    const queue = queues.get(queueId);
    const { action, reason } = request;
    const dueAt = request.action === 'reschedule' ? dueTimeOf(request) : 0;
    const {
      ids,
      request: { state, q, cause, finishedBefore, dueFrom, dueTo },
    } = selections.take(queueId, request.selection);
    if (!actionsFor(queue.reading.kind, state).includes(action))
      throw new Refusal(422, 'wrong-state', `That cannot be done to messages that are ${state}.`);

    const changeOf = ({ id, dueAt: was }: StoredMessage): MessageChange => {
      if (request.action === 'reschedule') return { id, state, action: 'reschedule', dueAt };
      if (request.action === 'prioritize') return { id, state, action: 'prioritize', priority: request.priority };
      if (request.action !== 'shift') return { id, state, action: request.action };
      const now = Date.now();
      return {
        id,
        state,
        action: 'reschedule',
        dueAt: Math.min(Math.max((was ?? now) + request.shiftMs, now), now + MAX_DELAY_MS),
        onlyIfDueAt: was ?? undefined,
      };
    };
    const filter = {
      state,
      q: q || undefined,
      cause,
      finishedBefore: finishedBefore && toInstant(finishedBefore),
      dueFrom: dueFrom && toInstant(dueFrom),
      dueTo: dueTo && toInstant(dueTo),
    };
    const details = {
      ...placeOf(queue),
      count: ids.length,
      ...filter,
      dueAt: dueAt ? toInstant(dueAt) : undefined,
      shiftMs: 'shiftMs' in request ? request.shiftMs : undefined,
      priority: 'priority' in request ? request.priority : undefined,
    };
    const intent = { actor, action: `message.${action}`, target: queue.reading.name, reason, details } as const;
    return operations.start(intent, ids.length, (auditId) =>
      this.runOf(auditId).inBatches([{ queue, action, state, changeOf, ids }]),
    );
  }

  cancelChildren(queueId: string, id: string, children: JobGroup[], actor: Actor): Promise<Operation> {
    const { queues, operations } = this.parts;
    const queue = queues.get(queueId);
    // Losing its last child starts the parent, which is a write to its queue.
    requireWritable(queue);
    const count = children.reduce((sum, { ids }) => sum + ids.length, 0);
    if (!count) throw new Refusal(409, 'gone', 'It has no child to remove: all are running or have finished.');
    const plans = children.map(({ queueId, state, ids }): Plan & { ids: string[] } => ({
      queue: queues.get(queueId),
      action: 'cancel',
      state,
      changeOf: ({ id }) => ({ id, state, action: 'cancel' }),
      inFlow: true,
      ids,
    }));
    const details = { ...placeOf(queue), childrenOf: id, count };
    return operations.start(
      { actor, action: 'message.cancel', target: queue.reading.name, details },
      count,
      (auditId) => this.runOf(auditId).inBatches(plans),
    );
  }

  private runOf(auditId: number): PlanRun {
    return new PlanRun(this.parts.actionRecords, auditId);
  }

  private actOnOne(
    queueId: string,
    id: string,
    action: MessageAction,
    actor: Actor,
    details: object,
    changeOf: Plan['changeOf'],
    seenState?: MessageState,
  ): Promise<Changed> {
    const queue = this.parts.queues.get(queueId);
    const intent = {
      actor,
      action: `message.${action}`,
      target: queue.reading.name,
      details: { ...placeOf(queue), id, ...details },
    } as const;
    return this.parts.audit.perform(intent, 'done', async (auditId) => {
      requireWritable(queue);
      if (action === 'prioritize') requireJobs(queue);
      const [message] = await queue.handle.read([id]);
      if (!message) throw new Refusal(409, 'gone', NOT_DONE.gone);
      const { state } = message;
      // Unless the caller saw it finished, a job that has run meanwhile must not lose its record to a late cancel.
      const ranMeanwhile = action === 'cancel' && !seenState && isFinished(state);
      if (ranMeanwhile || (seenState ?? state) !== state || !actionsFor(queue.reading.kind, state).includes(action)) {
        throw new Refusal(409, 'changed', `The message is ${state} now, so it was left alone.`);
      }
      const [result = { outcome: 'gone' }] = await this.runOf(auditId).apply(
        { queue, action, state, changeOf },
        [id],
        [message],
      );
      await recount(queue);
      if (result.outcome === 'refused') throw new Refusal(409, 'not-possible', result.reason);
      if (result.outcome !== 'done') throw new Refusal(409, result.outcome, NOT_DONE[result.outcome]);
      return { outcome: 'done', id: result.id ?? id, auditId: String(auditId) };
    });
  }
}

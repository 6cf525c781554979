import type { MessageAction } from '@/lib/message-actions';
import type { MessageState } from '@/lib/message-states';
import { chunksOf } from '../chunks';
import { messageOf } from '../refusal';
import { logFailure } from '../repeat';
import type { ChangeResult, MessageChange, StoredMessage } from '../sources/queue-source';
import type { ActionRecords, Settled } from './action-records';
import type { TrackedQueue } from './queue-index';
import { changedNothing, recount, requireWritable } from './write-rules';

/** One action, on any number of messages of one queue and state. */
export interface Plan {
  queue: TrackedQueue;
  action: MessageAction;
  state: MessageState;
  changeOf(message: StoredMessage): MessageChange;
  /** A restored job would be outside its flow. */
  inFlow?: boolean;
}

const MESSAGES_PER_BATCH = 200;

/** Carries out plans under one audit record. One message and a million take the same path: record, act, settle. */
export class PlanRun {
  /** How many messages the record holds. */
  private recorded = 0;

  constructor(
    private readonly actionRecords: ActionRecords,
    private readonly auditId: number,
  ) {}

  async *inBatches(plans: (Plan & { ids: string[] })[]): AsyncGenerator<string[]> {
    for (const { queue } of plans) requireWritable(queue);
    for (const plan of plans) {
      const ids = await plan.queue.handle.inCheapestOrder(plan.ids, plan);
      for (const batch of chunksOf(ids, MESSAGES_PER_BATCH)) {
        const results = await plan.queue.handle.paced(async () =>
          this.apply(plan, batch, await plan.queue.handle.read(batch)),
        );
        if (batch.at(-1) === ids.at(-1)) await recount(plan.queue);
        yield results.map(({ outcome }) => outcome);
      }
    }
  }

  async apply(plan: Plan, ids: string[], messages: (StoredMessage | undefined)[]): Promise<ChangeResult[]> {
    const { queue, action, state, changeOf } = plan;
    const { actionRecords, auditId, recorded: start } = this;
    this.recorded += ids.length;
    const finished = isFinished(state);
    const keepPayload = action === 'edit' || (action === 'cancel' && !finished);
    const changes = messages.flatMap((message) => (message?.state === state ? changeOf(message) : []));
    await actionRecords.open(
      auditId,
      start,
      queue.id,
      state,
      ids.map((id, index) => ({ id, before: messages[index], keepPayload })),
    );

    const applied = await queue.handle.change(changes).catch(async (error) => {
      if (changedNothing(error)) {
        await actionRecords
          .settle(
            auditId,
            start,
            ids.map(() => ({ outcome: 'refused', error: messageOf(error), restorable: false })),
          )
          .catch(logFailure);
      }
      throw error;
    });
    const results = messages.map(
      (message): ChangeResult =>
        (message?.state === state && applied.shift()) || { outcome: message ? 'changed' : 'gone' },
    );

    const settled = results.map((result, index): Settled => {
      const message = messages[index];
      const whole =
        message !== undefined && message.size > 0 && message.payload.length === message.size && !message.damaged;
      return {
        outcome: result.outcome,
        error: 'reason' in result ? result.reason : null,
        restorable: result.outcome === 'done' && action === 'cancel' && !finished && whole && !plan.inFlow,
      };
    });
    // It has happened, so the caller must hear the true result even if this fails.
    await actionRecords.settle(auditId, start, settled).catch(logFailure);
    return results;
  }
}

export function isFinished(state: MessageState): boolean {
  return state === 'completed' || state === 'failed';
}

import { ancestorsOf, nameOf, parentPath } from '@/lib/node-paths';
import type { AuditAction } from '@/lib/schemas/audit';
import type { NodeConsent, NodeOutcome, NodePreview, NodeStep, PreviewQuery } from '@/lib/schemas/nodes';
import type { AuditLog, Intent } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import type { LockRules } from '../locks/lock-rules';
import type { Operations } from '../operations/operations';
import { Refusal, readOnlySource } from '../refusal';
import type { NodeSource, NodeWrite } from '../sources/node-source';
import type { Source } from '../sources/source';
import { noSuchNode } from './node-facts';
import { descendantsOf, fingerprintOf } from './subtree';
import { batchesOf, requireUnreserved, WritePlan } from './write-plan';
import { warningsOf } from './write-warnings';

export interface WriteRequest extends NodeConsent {
  action: Extract<AuditAction, `node.${string}`>;
  steps: NodeStep[];
}

const PATHS_NAMED = 3;

export class NodeWrites {
  constructor(
    private readonly source: Source,
    private readonly nodes: NodeSource,
    private readonly audit: AuditLog,
    private readonly operations: Operations,
    private readonly rules: LockRules,
  ) {}

  async preview({ type, path }: PreviewQuery): Promise<NodePreview> {
    const { nodes } = this;
    requireUnreserved(nodes, { type, path });
    const stat = type === 'create' ? null : await nodes.stat(path);
    if (!stat && type !== 'create') throw noSuchNode(path);
    const below = stat && type === 'delete' ? await descendantsOf(nodes, { path, stat }) : [];
    const touched = stat ? [{ path, stat }, ...below] : [];
    return {
      warnings: await warningsOf(nodes, path, touched),
      descendants: below.length,
      fingerprint: fingerprintOf(below),
      atomic: batchesOf(touched).length <= 1,
    };
  }

  async perform(request: WriteRequest, actor: Actor): Promise<NodeOutcome> {
    const { action, steps, reason } = request;
    const intentWith = (record: readonly object[]): Intent => ({
      actor,
      action,
      reason,
      target: targetOf(steps),
      details: { source: this.source.id, steps: record },
    });
    const plan = await this.plan(request).catch((error) =>
      this.audit.perform(intentWith(steps), 'done', () => Promise.reject<WritePlan>(error)),
    );
    const { writes } = plan;
    const intent = intentWith(plan.record);

    const batches = batchesOf(writes);
    if (action === 'node.delete' && batches.length > 1) {
      const operation = await this.operations.start(intent, writes.length, () => this.inBatches(batches));
      return { outcome: 'started', paths: steps.map(({ path }) => path), operation };
    }
    return this.audit.perform(intent, 'done', async () => {
      if (batches.length > 1)
        throw new Refusal(413, 'too-large', `${writes.length} writes are too many for one transaction.`);
      const result = await this.nodes.write(writes);
      if ('failedAt' in result) throw failureOf(request, writes[result.failedAt]?.step ?? 0, result.cause);
      const lastWriteOf = (place: number): number => writes.findLastIndex(({ step }) => step === place);
      return { outcome: 'done', paths: steps.map(({ path }, place) => result.paths[lastWriteOf(place)] ?? path) };
    });
  }

  private async plan(request: WriteRequest): Promise<WritePlan> {
    if (this.source.readOnly) throw readOnlySource();
    const plan = new WritePlan(this.nodes, request.accept);
    for (const [place, step] of request.steps.entries())
      await plan.add(step).catch((error) => Promise.reject(failureOf(request, place, error)));
    const guarded = plan.writes.find((write) => this.freesForbiddenLock(write));
    if (!guarded) return plan;
    const cause = new Refusal(403, 'forbidden-by-rule', `A rule forbids releasing the lock at ${guarded.path}.`);
    throw failureOf(request, guarded.step, cause);
  }

  /** ShedLock's lock is the node itself, a mutex's its parent, and a semaphore's the parent of that. */
  private freesForbiddenLock({ op, path }: NodeWrite): boolean {
    const isLockNode = this.nodes.isLockPath(parentPath(path), [nameOf(path)]);
    const locks = [path, ...(isLockNode ? ancestorsOf(path).slice(0, 2) : [])];
    return (
      (op === 'delete' || op === 'setData') && locks.some((name) => this.rules.forbidsRelease(this.source.id, name))
    );
  }

  private async *inBatches(batches: readonly NodeWrite[][]): AsyncGenerator<string[]> {
    for (const batch of batches) {
      const result = await this.nodes.write(batch);
      if ('failedAt' in result) throw result.cause;
      yield batch.map(() => 'done');
    }
  }
}

function targetOf(steps: readonly NodeStep[]): string {
  const paths = [...new Set(steps.map(({ path }) => path))];
  return [...paths.slice(0, PATHS_NAMED), ...(paths.length > PATHS_NAMED ? ['…'] : [])].join(', ');
}

/** `failedStepOf` reads the step's number back from the message. */
function failureOf({ action, steps }: WriteRequest, place: number, cause: unknown): unknown {
  if (!(cause instanceof Refusal) || cause.code === 'source-down') return cause;
  const { type, path } = steps[place] as NodeStep;
  const lead = action === 'node.transaction' ? `Step ${place + 1} (${type} ${path}) failed: ` : '';
  return new Refusal(cause.status, cause.code, `${lead}${cause.message} Nothing was changed.`);
}

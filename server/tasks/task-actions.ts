import type { TaskActionRequest } from '@/lib/schemas/tasks';
import type { TaskAction } from '@/lib/task-kinds';
import type { AuditLog } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import { Refusal, readOnlySource } from '../refusal';
import type { TaskIndex } from './task-index';
import { revisionOf, viewOf } from './task-view';

export class TaskActions {
  constructor(
    private readonly index: TaskIndex,
    private readonly audit: AuditLog,
  ) {}

  async perform(id: string, action: TaskAction, { revision, reason }: TaskActionRequest, actor: Actor): Promise<void> {
    const task = this.index.get(id);
    // The source may read it again while the record is being stored.
    const { reading, handle, home } = task;
    const unchanged = revision === undefined || revision === revisionOf(task);
    const { slots: _slots, ...details } = viewOf(task);
    await this.audit.perform({ actor, action: `task.${action}`, target: reading.name, reason, details }, 'done', () => {
      if (home.readOnly) throw readOnlySource();
      if (!unchanged) throw new Refusal(409, 'changed', 'The task has changed since you saw it. Look at it again.');
      if (reading.obstacle === 'no-admin')
        throw new Refusal(
          422,
          'not-possible',
          "This needs XXL-JOB's admin. Set xxlJob for its source in the config file.",
        );
      if (!reading.actions.includes(action)) {
        const offered = reading.actions.join(', ') || 'no action';
        throw new Refusal(422, 'not-possible', `This task is ${reading.state}, and allows ${offered} just now.`);
      }
      return handle.perform(action);
    });
  }
}

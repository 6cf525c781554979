import { LockOpen, Pause, Play, RotateCcw, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { TaskDetail } from '@/lib/schemas/tasks';
import type { TaskAction, TaskKind } from '@/lib/task-kinds';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { useHasRole } from '../data/use-api';
import { useSourceName } from '../sources/source-state';
import { Button } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { Facts } from '../ui/facts';
import { ReasonField } from '../ui/reason-field';
import { toast } from '../ui/toast';
import { DefinitionButtons } from './definition-buttons';

/** What mends a task comes first. */
const ORDER: TaskAction[] = ['unblock', 'reset', 'run', 'resume', 'pause'];
const ICONS = { run: Zap, pause: Pause, resume: Play, reset: RotateCcw, unblock: LockOpen };

function useActionLabel(kind: TaskKind): (action: TaskAction) => string {
  const t = useTranslations('tasks');
  return (action) =>
    (kind === 'elasticjob' || kind === 'xxl-job') && (action === 'pause' || action === 'resume')
      ? t(`ownWords.${kind}.${action}`)
      : t(`actions.${action}.label`);
}

export function TaskButtons({ task }: { task: TaskDetail }): ReactNode {
  const t = useTranslations('tasks');
  const labelOf = useActionLabel(task.kind);
  const isOperator = useHasRole('operator');
  // The task as it was when the dialog opened.
  const [asked, setAsked] = useState<{ action: TaskAction; task: TaskDetail } | null>(null);
  if (task.definition) return <DefinitionButtons task={task} definition={task.definition} />;
  const obstacle = task.obstacle ?? (!isOperator ? 'not-operator' : task.stale && 'stale');
  return (
    <>
      {ORDER.filter((action) => task.actions.includes(action)).map((action) => (
        <Button
          key={action}
          icon={ICONS[action]}
          disabled={Boolean(obstacle)}
          onClick={() => setAsked({ action, task })}
        >
          {labelOf(action)}
        </Button>
      ))}
      {obstacle && <p className="grow text-xs text-soft">{t(`obstacles.${obstacle}`)}</p>}
      {asked && <ActionDialog {...asked} onClose={() => setAsked(null)} />}
    </>
  );
}

function ActionDialog({ action, task, onClose }: { action: TaskAction; task: TaskDetail; onClose(): void }): ReactNode {
  const t = useTranslations('tasks');
  const all = useTranslations();
  const sourceName = useSourceName();
  const [reason, setReason] = useState('');
  const { id, name, kind, group, source, revision } = task;
  const label = useActionLabel(kind)(action);
  const act = useAction(
    () => send('POST', `/tasks/${id}/${action}`, { revision, reason: reason.trim() || undefined }),
    {
      onDone() {
        toast(t(`actions.${action}.done`, { name }));
        onClose();
      },
    },
  );
  return (
    <FormDialog
      title={label}
      submitLabel={t('submit', { action: label })}
      action={act}
      onSubmit={act.mutate}
      onClose={onClose}
    >
      <div className="rounded-md border p-3">
        <Facts
          facts={[
            [
              t('task'),
              <span key="name" className="font-semibold normal-nums">
                {name}
              </span>,
            ],
            [kind === 'guarded' || kind === 'reported' ? '' : t(`groups.${kind}`), group],
            [all('locks.source'), sourceName(source)],
          ]}
        />
      </div>
      <p>{t(`actions.${action}.effect`, { kind })}</p>
      <ReasonField optional value={reason} onChange={setReason} />
    </FormDialog>
  );
}

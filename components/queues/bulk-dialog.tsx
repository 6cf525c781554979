import { useQuery } from '@tanstack/react-query';
import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { MessageSelection } from '@/lib/schemas/message-actions';
import type { Operation } from '@/lib/schemas/operations';
import type { Queue } from '@/lib/schemas/queues';
import { type ApiError, prepare, send } from '../data/api';
import { serverNow } from '../data/clock';
import { useAction } from '../data/use-action';
import { PriorityField } from '../jobs/priority-field';
import { OperationDialog } from '../operations/operation-dialog';
import { FormDialog } from '../ui/dialog';
import { Choice } from '../ui/fields';
import { ErrorNotice } from '../ui/notice';
import { ReasonField } from '../ui/reason-field';
import { type BulkAction, type BulkScope, bulkActionsFor } from './bulk-scope';
import { DueTimeFields, useDueTime } from './due-time-fields';
import { type DurationDraft, DurationFields, durationMsOf } from './duration-fields';
import { labelOfAction, MessagePreview } from './message-preview';

interface BulkDialogProps {
  queue: Queue;
  scope: BulkScope;
  initialAction?: BulkAction;
  onClose(acted: boolean): void;
}

export function BulkDialog({ queue, scope, initialAction, onClose }: BulkDialogProps): ReactNode {
  const t = useTranslations('messages');
  const texts = useTranslations('jobs');
  const actions = bulkActionsFor(queue, scope.state);
  const [action, setAction] = useState(initialAction ?? actions[0] ?? 'cancel');
  const due = useDueTime('date');
  const [shift, setShift] = useState<DurationDraft>({ amount: '1', unit: 'hours' });
  const [direction, setDirection] = useState<'later' | 'earlier'>('later');
  const [age, setAge] = useState<DurationDraft>({ amount: '0', unit: 'days' });
  const [openedAt] = useState(serverNow);
  const ageMs = durationMsOf(age);
  const finishedBefore = ageMs ? new Date(openedAt - ageMs).toJSON() : undefined;
  const canClean = !scope.ids && action === 'cancel' && (scope.state === 'completed' || scope.state === 'failed');
  const [priority, setPriority] = useState('');
  const [reason, setReason] = useState('');
  const { data: selection, error } = useQuery<MessageSelection, ApiError>({
    queryKey: ['selection', queue.id, scope, finishedBefore],
    queryFn: ({ signal }) => prepare(`/queues/${queue.id}/selections`, { ...scope, finishedBefore }, signal),
    gcTime: 0,
  });

  const shiftMs = (durationMsOf(shift) ?? 0) * (direction === 'later' ? 1 : -1);
  // Unset while the action's own fields are not filled in.
  const settings = {
    reschedule: due.request,
    shift: shiftMs ? { shiftMs } : undefined,
    prioritize: priority ? { priority: Number(priority) } : undefined,
    cancel: {},
    deliver: {},
    retry: {},
  }[action];
  const start = useAction(() =>
    send<Operation>('POST', `/queues/${queue.id}/bulk`, {
      selection: selection?.id,
      action,
      reason: reason || undefined,
      ...settings,
    }),
  );
  const label = labelOfAction(action, scope.state);
  const count = selection?.count ?? 0;
  if (start.data)
    return <OperationDialog id={start.data.id} title={t(`submit.${label}`, { count })} onClose={() => onClose(true)} />;

  return (
    <FormDialog
      wide
      title={t('bulk.title', { queue: queue.name })}
      submitLabel={selection ? t(`submit.${label}`, { count }) : t('bulk.counting')}
      submitLook={action === 'cancel' ? 'danger' : 'primary'}
      blocked={!count || !settings}
      action={start}
      onSubmit={start.mutate}
      onClose={() => onClose(false)}
    >
      <ErrorNotice error={error} />
      {!selection && !error && (
        <p className="flex items-center gap-2 text-soft">
          <LoaderCircle size={14} className="motion-safe:animate-spin" aria-hidden />
          {t('bulk.counting')}
        </p>
      )}
      {selection && (
        <div className="flex flex-col gap-2">
          <p>
            <strong className="font-semibold">{t('bulk.count', { count })}</strong>{' '}
            <span className="text-soft">
              {selection.leftOut > 0 && t('bulk.leftOut', { count: selection.leftOut })}
            </span>
          </p>
          {count > 0 && <MessagePreview messages={selection.preview} total={count} />}
        </div>
      )}
      <Choice
        label={t('bulk.action')}
        value={action}
        onChange={setAction}
        options={actions.map((each) => [each, t(`actions.${labelOfAction(each, scope.state)}`)])}
      />
      {(canClean || finishedBefore) && <DurationFields label={t('bulk.olderThan')} value={age} onChange={setAge} />}
      {action === 'reschedule' && <DueTimeFields due={due} />}
      {action === 'prioritize' && <PriorityField value={priority} onChange={setPriority} />}
      {action === 'shift' && (
        <div className="flex items-end gap-3">
          <DurationFields label={t('bulk.shiftBy')} value={shift} onChange={setShift} />
          <Choice
            label={t('bulk.direction')}
            value={direction}
            onChange={setDirection}
            options={[
              ['later', t('bulk.later')],
              ['earlier', t('bulk.earlier')],
            ]}
          />
        </div>
      )}
      {label !== 'reschedule' && <p className="text-soft">{t(`effects.${label}`)}</p>}
      {action === 'cancel' && queue.kind === 'bullmq' && scope.state !== 'completed' && (
        <p className="text-soft">{texts('removal.any')}</p>
      )}
      <ReasonField optional value={reason} onChange={setReason} />
    </FormDialog>
  );
}

import { Pencil, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { Queue } from '@/lib/schemas/queues';
import type { SchedulerDetail } from '@/lib/schemas/schedulers';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { useApi } from '../data/use-api';
import { DeliveryWarning } from '../queues/delivery-warning';
import { DueIn } from '../queues/due-in';
import { useSizeText } from '../queues/use-size-text';
import { Button } from '../ui/button';
import { CodeBlock } from '../ui/code-block';
import { FormDialog } from '../ui/dialog';
import { Facts } from '../ui/facts';
import { ErrorNotice, Notice } from '../ui/notice';
import { Skeleton } from '../ui/page';
import { Section, SidePanel } from '../ui/side-panel';
import { Time } from '../ui/time';
import { toast } from '../ui/toast';
import { LastRun, RunCount } from './scheduler-cells';
import { SchedulerDialog } from './scheduler-dialog';
import { useScheduleText } from './use-schedule-text';

const SHOWN_CHARACTERS = 20_000;

interface SchedulerPanelProps {
  queue: Queue;
  id: string;
  canAct: boolean;
  onClose(): void;
}

export function SchedulerPanel({ queue, id, canAct, onClose }: SchedulerPanelProps): ReactNode {
  const t = useTranslations('schedulers');
  const { data, error } = useApi<SchedulerDetail>(`/queues/${queue.id}/schedulers/${id}`);
  const gone = error?.status === 404;
  const scheduler = gone ? undefined : data;
  // A dialog acts on the scheduler as it was when the dialog opened.
  const [dialog, setDialog] = useState<{ action: 'edit' | 'run' | 'remove'; seen: SchedulerDetail } | null>(null);
  const close = (): void => setDialog(null);

  return (
    <SidePanel
      title={data?.key ?? t('scheduler')}
      onClose={onClose}
      footer={
        canAct &&
        scheduler &&
        !scheduler.legacy && (
          <>
            <Button icon={Play} onClick={() => setDialog({ action: 'run', seen: scheduler })}>
              {t('run.open')}
            </Button>
            <Button icon={Pencil} onClick={() => setDialog({ action: 'edit', seen: scheduler })}>
              {t('edit')}
            </Button>
            <Button
              look="quiet"
              className="ml-auto text-bad!"
              onClick={() => setDialog({ action: 'remove', seen: scheduler })}
            >
              {t('remove.open')}
            </Button>
          </>
        )
      }
    >
      {gone ? <Notice>{t('gone')}</Notice> : <ErrorNotice error={error} />}
      {scheduler ? <SchedulerFacts scheduler={scheduler} /> : !error && <Skeleton rows={5} />}
      {dialog?.action === 'edit' ? (
        <SchedulerDialog queue={queue} seen={dialog.seen} onClose={close} />
      ) : (
        dialog && (
          <ConfirmDialog queue={queue} action={dialog.action} seen={dialog.seen} onClose={close} onRemoved={onClose} />
        )
      )}
    </SidePanel>
  );
}

function SchedulerFacts({ scheduler }: { scheduler: SchedulerDetail }): ReactNode {
  const t = useTranslations('schedulers');
  const queues = useTranslations('queues');
  const [scheduleText, sizeText] = [useScheduleText(), useSizeText()];
  const { name, pattern, timeZone, nextRunAt, lastRun, startAt, endAt, iterations, limit, payload, options } =
    scheduler;
  const shown = payload.text.slice(0, SHOWN_CHARACTERS);
  return (
    <>
      {scheduler.legacy && <Notice>{t('legacyHint')}</Notice>}
      {!nextRunAt && <Notice tone="warn">{t('ended')}</Notice>}
      <Facts
        facts={[
          [t('schedule'), scheduleText(scheduler)],
          [t('byPattern'), pattern && <code className="font-mono text-xs">{pattern}</code>],
          [t('zone'), pattern && (timeZone ?? t('workersZone'))],
          [
            t('nextRun'),
            nextRunAt && (
              <>
                <DueIn at={nextRunAt} />
                <br />
                <Time at={nextRunAt} />
              </>
            ),
          ],
          [
            t('lastRun'),
            lastRun ? (
              <>
                <LastRun lastRun={lastRun} />
                <br />
                <Time at={lastRun.endedAt} />
              </>
            ) : (
              t('noLastRun')
            ),
          ],
          [t('runs'), iterations !== null && <RunCount iterations={iterations} limit={limit} />],
          [t('startAt'), startAt && <Time at={startAt} />],
          [t('endAt'), endAt && <Time at={endAt} />],
          [t('jobName'), name],
        ]}
      />
      {payload.bytes > 0 && (
        <Section title={t('data')}>
          <CodeBlock json text={shown} />
          {(payload.truncated || shown !== payload.text) && (
            <p className="text-xs text-soft">
              {queues('payloadCut', { shown: sizeText(shown.length), size: sizeText(payload.bytes) })}
            </p>
          )}
        </Section>
      )}
      {options && (
        <Section title={t('options')}>
          <CodeBlock json text={options.slice(0, SHOWN_CHARACTERS)} />
        </Section>
      )}
    </>
  );
}

interface ConfirmDialogProps {
  queue: Queue;
  action: 'run' | 'remove';
  seen: SchedulerDetail;
  onClose(): void;
  onRemoved(): void;
}

function ConfirmDialog({
  queue,
  action,
  seen: { id, key, revision },
  onClose,
  onRemoved,
}: ConfirmDialogProps): ReactNode {
  const t = useTranslations('schedulers');
  const confirm = useAction(() => send('POST', `/queues/${queue.id}/schedulers/${id}/${action}`, { revision }), {
    changes: ['messages'],
    onDone() {
      toast(t(`${action}.done`, { key }));
      (action === 'remove' ? onRemoved : onClose)();
    },
  });
  return (
    <FormDialog
      title={t(`${action}.title`, { key })}
      submitLabel={t(`${action}.submit`)}
      submitLook={action === 'remove' ? 'danger' : 'primary'}
      action={confirm}
      onSubmit={confirm.mutate}
      onClose={onClose}
    >
      <p>{t(`${action}.effect`)}</p>
      {action === 'run' ? <DeliveryWarning queue={queue} /> : <p className="text-soft">{t('ownerMayUndo')}</p>}
    </FormDialog>
  );
}

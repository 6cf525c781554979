import { ChevronRight, History, Inbox, Plus, SlidersHorizontal, Upload } from 'lucide-react';
import Link from 'next/link';
import { parseAsBoolean, useQueryState } from 'nuqs';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { Queue } from '@/lib/schemas/queues';
import { AlertLink } from '../concerns/alert-link';
import { refresh } from '../data/refresher';
import { useApi, useHasRole } from '../data/use-api';
import { historyHref } from '../shell/links';
import { Badge } from '../ui/badge';
import { Button, buttonClass, ROOMY_LABEL } from '../ui/button';
import { deferred } from '../ui/deferred';
import { Empty, Page, Skeleton } from '../ui/page';
import { useKeys } from '../ui/use-keys';
import { QueueMessages } from './queue-messages';

const ManagePanel = deferred(async () => (await import('./manage-panel')).ManagePanel);
const MessagePanel = deferred(async () => (await import('./message-panel')).MessagePanel);
const ScheduleDialog = deferred(async () => (await import('./schedule-dialog')).ScheduleDialog);
const ImportDialog = deferred(async () => (await import('../imports/import-dialog')).ImportDialog);
const SchedulerPanel = deferred(async () => (await import('../schedulers/scheduler-panel')).SchedulerPanel);

export function QueuePage({ id }: { id: string }): ReactNode {
  const t = useTranslations('queues');
  const imports = useTranslations('imports');
  const manage = useTranslations('manage');
  const pages = useTranslations('pages');
  const { data: queue, error } = useApi<Queue>(`/queues/${id}`);
  const [messageId, setMessageId] = useQueryState('message');
  const [schedulerId, setSchedulerId] = useQueryState('scheduler');
  const [importing, setImporting] = useState(false);
  const [scheduling, setScheduling] = useState(false);
  const [managing, setManaging] = useQueryState('manage', parseAsBoolean.withDefault(false));
  const isOperator = useHasRole('operator');
  const obstacle = !isOperator ? 'not-operator' : (queue?.readOnlyReason ?? (queue?.stale ? 'stale' : undefined));
  const canAct = Boolean(queue && !obstacle);
  const startScheduling = canAct ? () => setScheduling(true) : undefined;
  const startImporting = canAct ? () => setImporting(true) : undefined;
  useKeys({ n: startScheduling, i: startImporting });

  // Messages are read from the source, so they are read again only when this very queue has changed.
  const version =
    queue && JSON.stringify([queue.activity, queue.counts, queue.schedulers, queue.nextDueAt, queue.stale]);
  useEffect(() => void (version && refresh('messages')), [version]);

  return (
    <Page
      title={queue?.name ?? t('queue')}
      lead={
        <Link href="/queues" className="-mr-1.5 flex items-center gap-1 text-[15px] text-soft hover:text-ink">
          {pages('queues')}
          <ChevronRight size={14} aria-hidden />
        </Link>
      }
      summary={
        queue && (
          <>
            <Badge>{t(`kinds.${queue.kind}`)}</Badge>
            {queue.paused && <Badge tone="warn">{t('paused')}</Badge>}
            {queue.workers !== null && t('workerCount', { count: queue.workers })}
            {queue.movers !== null && (queue.moving ? t('movedByUs') : t('moverCount', { count: queue.movers }))}
            <AlertLink type="queue" item={queue} />
          </>
        )
      }
      actions={
        <>
          {queue && queue.kind !== 'redisson' && (
            <Button
              icon={SlidersHorizontal}
              title={manage('open')}
              onClick={() => Promise.all([setMessageId(null), setSchedulerId(null), setManaging(true)])}
            >
              <span className={ROOMY_LABEL}>{manage('open')}</span>
            </Button>
          )}
          <Link href={historyHref(id)} title={pages('history')} className={buttonClass()}>
            <History size={14} aria-hidden />
            <span className={ROOMY_LABEL}>{pages('history')}</span>
          </Link>
          <Button
            icon={Upload}
            shortcut="i"
            disabled={!canAct}
            title={obstacle ? t(`obstacles.${obstacle}`) : imports('open')}
            onClick={startImporting}
          >
            <span className={ROOMY_LABEL}>{imports('open')}</span>
          </Button>
          <Button
            look="primary"
            icon={Plus}
            shortcut="n"
            disabled={!canAct}
            title={obstacle && t(`obstacles.${obstacle}`)}
            onClick={startScheduling}
          >
            {t('schedule.title')}
          </Button>
        </>
      }
      panel={
        queue &&
        (messageId ? (
          <MessagePanel key={messageId} queue={queue} id={messageId} canAct={canAct} onShow={setMessageId} />
        ) : schedulerId ? (
          <SchedulerPanel
            key={schedulerId}
            queue={queue}
            id={schedulerId}
            canAct={canAct}
            onClose={() => setSchedulerId(null)}
          />
        ) : (
          managing && <ManagePanel queue={queue} canAct={canAct} onClose={() => setManaging(null)} />
        ))
      }
    >
      {error?.status === 404 ? (
        <Empty icon={Inbox} title={t('noSuchQueue')} />
      ) : queue ? (
        <QueueMessages queue={queue} canAct={canAct} openId={messageId} onOpen={setMessageId} />
      ) : (
        <Skeleton rows={12} />
      )}
      {scheduling && queue && <ScheduleDialog queue={queue} onClose={() => setScheduling(false)} />}
      {importing && queue && <ImportDialog queue={queue} onClose={() => setImporting(false)} />}
    </Page>
  );
}

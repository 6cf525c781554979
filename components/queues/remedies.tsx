import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { Queue } from '@/lib/schemas/queues';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { historyHref, queueHref } from '../shell/links';
import { Button, buttonClass } from '../ui/button';
import { ErrorNotice, Notice } from '../ui/notice';

export function MoverButton({ queue: { id, moving } }: { queue: Queue }): ReactNode {
  const t = useTranslations('messages.remedies');
  const toggle = useAction(() => send('PUT', `/queues/${id}/mover`, { on: !moving }), { changes: ['queues'] });
  return (
    <>
      <Button className="text-ink" disabled={toggle.isPending} onClick={() => toggle.mutate()}>
        {t(moving ? 'stopMoving' : 'startMoving')}
      </Button>
      <ErrorNotice error={toggle.error} />
    </>
  );
}

/** Keeps the offer to move a queue on show while its messages are not late yet, but will be. */
export function UnmovedBanner({ queue, canAct }: { queue: Queue; canAct: boolean }): ReactNode {
  const t = useTranslations('messages.remedies');
  const late = queue.concerns.some(({ code }) => code === 'no-mover' || code === 'overdue' || code === 'unreadable');
  if (queue.movers !== 0 || queue.moving || !queue.counts.delayed || late) return null;
  return (
    <Notice banner>
      <div className="flex flex-wrap items-start justify-between gap-2">
        {t('unmoved')}
        {canAct && <MoverButton queue={queue} />}
      </div>
    </Notice>
  );
}

interface RemediesProps {
  queue: Queue;
  canAct: boolean;
  onDeliverOverdue(): void;
  onOpenMessage(id: string): void;
}

/** What can be done from here about a queue whose messages are late or fail. */
export function Remedies({ queue, canAct, onDeliverOverdue, onOpenMessage }: RemediesProps): ReactNode {
  const t = useTranslations('messages.remedies');
  const overdue = queue.concerns.find(({ code }) => code === 'overdue');
  const unreadable = queue.concerns.find(({ code }) => code === 'unreadable')?.detail;
  if (queue.concerns.some(({ code }) => code === 'jobs-failing')) return <FailuresLink queue={queue} />;
  // A BullMQ job is late for want of a free worker, and delivering it would only move it to another list.
  if (!canAct || queue.movers === null || !(overdue || unreadable)) return null;
  return (
    <div className="mt-2 flex flex-wrap gap-2 text-ink">
      {unreadable && <Button onClick={() => onOpenMessage(unreadable)}>{t('showUnreadable')}</Button>}
      {overdue && <Button onClick={onDeliverOverdue}>{t('deliverOverdue')}</Button>}
      {!queue.moving && <MoverButton queue={queue} />}
    </div>
  );
}

/** To the failures by cause, or to history where the queue keeps no failed job. */
function FailuresLink({ queue: { id, counts } }: { queue: Queue }): ReactNode {
  const t = useTranslations('messages.remedies');
  const [state] = useQueryState('state');
  if (counts.failed && state === 'failed') return null;
  const href = counts.failed ? queueHref(id, { state: 'failed' }) : historyHref(id, { outcome: 'failed' });
  return (
    <div className="mt-2 flex text-ink">
      <Link href={href} className={buttonClass()}>
        {t('showFailures')}
      </Link>
    </div>
  );
}

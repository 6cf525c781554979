import Link from 'next/link';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { TaskDetail } from '@/lib/schemas/tasks';
import { offsetLabel } from '@/lib/wall-clock';
import { AlertLink } from '../concerns/alert-link';
import { ConcernNotices } from '../concerns/concern';
import { useApi } from '../data/use-api';
import { LINK, lockHref, queueHref } from '../shell/links';
import { useSourceName } from '../sources/source-state';
import { Badge } from '../ui/badge';
import { Facts } from '../ui/facts';
import { ErrorNotice, Notice } from '../ui/notice';
import { Skeleton } from '../ui/page';
import { SidePanel } from '../ui/side-panel';
import { Time } from '../ui/time';
import { NodesSection } from './nodes-section';
import { ReleaseButton } from './release-button';
import { RunsSection } from './runs-section';
import { TaskButtons } from './task-buttons';
import { StateBadge, useTimingText } from './task-cells';

export function TaskPanel({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const t = useTranslations('tasks');
  const locks = useTranslations('locks');
  const sourceName = useSourceName();
  const { data: lastSeen, error } = useApi<TaskDetail>(`/tasks/${id}`);
  const gone = error?.status === 404;
  const task = gone ? undefined : lastSeen;
  return (
    <SidePanel
      title={lastSeen?.name ?? t('task')}
      onClose={onClose}
      tools={task && <AlertLink type="task" item={task} />}
      badges={
        task && (
          <>
            <StateBadge task={task} />
            <Badge>{t(`kinds.${task.kind}`)}</Badge>
            {task.kind !== 'reported' && <Badge>{sourceName(task.source)}</Badge>}
          </>
        )
      }
      footer={
        task &&
        (task.actions.length > 0 || task.obstacle || task.definition) && (
          <>
            {task.lock && (
              <ReleaseButton lockId={task.concerns.some(({ code }) => code === 'stuck-flag') ? task.lock.id : null} />
            )}
            <TaskButtons task={task} />
          </>
        )
      }
    >
      {gone ? <Notice>{t('gone')}</Notice> : <ErrorNotice error={error?.status ? error : null} />}
      {!task && !error && <Skeleton rows={5} />}
      {task && (
        <>
          {task.stale && <Notice tone="warn">{locks('stale')}</Notice>}
          {task.kind === 'reported' && !task.definition?.hasToken && <Notice tone="warn">{t('token.needed')}</Notice>}
          <ConcernNotices concerns={task.concerns} />
          <TaskFacts task={task} />
          <NodesSection task={task} />
          <RunsSection task={task} />
        </>
      )}
    </SidePanel>
  );
}

function TaskFacts({ task }: { task: TaskDetail }): ReactNode {
  const t = useTranslations();
  const timingText = useTimingText();
  const { kind, timing, group, lastRunAt, nextRunAt, lock, scheduler, facts } = task;
  const mono = (text?: string): ReactNode => text && <span className="font-mono text-xs">{text}</span>;
  const link = (href: string, text: string | null): ReactNode => (
    <Link href={href} className={LINK}>
      {text}
    </Link>
  );
  const flag = (value?: boolean): ReactNode => value !== undefined && t(value ? 'tasks.yes' : 'tasks.no');
  // A zone that only an offset has shown. Its name says the opposite of what it means.
  const zone = timing.timeZone?.startsWith('Etc/GMT') ? offsetLabel(Date.now(), timing.timeZone) : timing.timeZone;
  const groupLabel = kind === 'guarded' || kind === 'reported' ? '' : t(`tasks.groups.${kind}`);
  return (
    <Facts
      facts={[
        [t('schedulers.schedule'), timingText(timing)],
        [t('tasks.expression'), mono(timing.cron)],
        [t('schedulers.zone'), zone ?? (task.blindness === 'no-zone' && t('tasks.zoneUnknown'))],
        [t('schedulers.lastRun'), lastRunAt && <Time at={lastRunAt} />],
        [t('schedulers.nextRun'), nextRunAt && <Time at={nextRunAt} />],
        [
          t('locks.lock'),
          lock &&
            (lock.id ? (
              link(lockHref(lock.id), lock.name)
            ) : (
              <>
                {lock.name} <span className="text-soft">· {t('tasks.notHeld')}</span>
              </>
            )),
        ],
        [
          groupLabel,
          scheduler ? link(queueHref(scheduler.queue, { view: 'schedulers', scheduler: scheduler.id }), group) : group,
        ],
        [t('tasks.facts.description'), facts.description],
        [t('tasks.facts.handler'), mono(facts.handler)],
        ...(['trigger', 'calendar', 'owner', 'routing'] as const).map(
          (name) => [t(`tasks.facts.${name}`), facts[name]] as const,
        ),
        [t('tasks.facts.misfire'), facts.misfire && t(`tasks.misfires.${facts.misfire}`)],
        [t('tasks.facts.failover'), flag(facts.failover)],
        [t('tasks.facts.concurrent'), flag(facts.concurrent)],
      ]}
    />
  );
}

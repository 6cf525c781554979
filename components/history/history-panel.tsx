import Link from 'next/link';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { HistoryEntry } from '@/lib/schemas/history';
import { useApi } from '../data/use-api';
import { lockHref, queueHref, taskHref } from '../shell/links';
import { useSourceName } from '../sources/source-state';
import { Badge } from '../ui/badge';
import { buttonClass } from '../ui/button';
import { CodeBlock } from '../ui/code-block';
import { Facts } from '../ui/facts';
import { ErrorNotice } from '../ui/notice';
import { Section, SidePanel } from '../ui/side-panel';
import { Time, useDuration } from '../ui/time';
import { OutcomeBadge, Took } from './history-cells';

export function HistoryPanel({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const t = useTranslations('history');
  const duration = useDuration();
  const sourceName = useSourceName();
  const { data: entry, error } = useApi<HistoryEntry>(`/history/${id}`);
  if (!entry) {
    return (
      <SidePanel title="" onClose={onClose}>
        <ErrorNotice error={error} />
      </SidePanel>
    );
  }

  const { type, name, subject, outcome, queue, jobId, startedAt, startExact, endedAt, attempts, holder } = entry;
  const [href, opening] =
    type === 'lock'
      ? ([lockHref(subject), 'openLock'] as const)
      : type === 'task'
        ? ([taskHref(subject), 'openTask'] as const)
        : ([queueHref(subject, { state: type === 'job' && outcome, message: jobId }), 'openJob'] as const);
  return (
    <SidePanel
      title={name || t('unnamed')}
      onClose={onClose}
      badges={
        <>
          <OutcomeBadge outcome={outcome} />
          <Badge>{t(`types.${type}`)}</Badge>
          <Badge>{sourceName(entry.source)}</Badge>
        </>
      }
      footer={
        <Link href={href} className={buttonClass()}>
          {t(opening)}
        </Link>
      }
    >
      {(type === 'lock' || type === 'task') && outcome !== 'completed' && outcome !== 'failed' && (
        <p className="text-soft">{t(`meanings.${outcome}`)}</p>
      )}
      <Facts
        facts={[
          [t('queue'), queue],
          [t('jobId'), jobId],
          [t(type === 'task' ? 'host' : 'holder'), holder && <span className="font-mono text-xs">{holder}</span>],
          [t(startExact ? 'started' : 'firstSeen'), startedAt && <Time at={startedAt} />],
          [t(outcome === 'unknown' ? 'lastSeen' : 'ended'), <Time key="ended" at={endedAt} />],
          [t('took'), <Took key="took" entry={entry} />],
          [t('waited'), entry.waitMs !== null && duration(entry.waitMs, true)],
          [t('attempts'), attempts],
        ]}
      />
      {entry.error && (
        <Section title={t('error')}>
          <CodeBlock bad text={entry.error} />
        </Section>
      )}
      {entry.payload && (
        <Section title={t('payload')}>
          <CodeBlock json={/^[[{]/.test(entry.payload)} text={entry.payload} />
        </Section>
      )}
    </SidePanel>
  );
}

import type { ReactNode } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import type { JobDetails, JobText } from '@/lib/schemas/jobs';
import type { Message } from '@/lib/schemas/queues';
import { useNow } from '../data/clock';
import { DueIn } from '../queues/due-in';
import { Facts } from '../ui/facts';
import { Section } from '../ui/side-panel';
import { Elapsed, Time, useDuration } from '../ui/time';

interface JobProps {
  message: Message;
  job: JobDetails;
}

export function JobFacts({ message: { name, state, dueAt, attempts }, job }: JobProps): ReactNode {
  const t = useTranslations('jobs');
  const common = useTranslations('queues');
  const { maxAttempts, progress, lock } = job;
  const count = (attempts ?? 0) + (state === 'active' ? 1 : 0);
  // A retry by hand goes beyond the job's own limit.
  const tried = maxAttempts && maxAttempts > 1 && count <= maxAttempts && t('attemptsOf', { count, most: maxAttempts });
  return (
    <Facts
      facts={[
        [common('name'), name],
        [common('due'), dueAt && <DueIn at={dueAt} />],
        [t('progress'), progress && <Progress progress={progress} />],
        [common('attempts'), tried || count || null],
        [t('priority'), job.priority || null],
        [t('worker'), job.worker],
        [t('stalls'), job.stalls ? <span className="text-warn">{t('stalled', { count: job.stalls })}</span> : null],
        [t('lock'), lock && <Lock lock={lock} />],
      ]}
    />
  );
}

/** Applications report a percentage, or any JSON. */
function Progress({ progress: { text, truncated } }: { progress: JobText }): ReactNode {
  const format = useFormatter();
  const percent = Number(text);
  if (!(percent >= 0 && percent <= 100))
    return <span className="line-clamp-6 font-mono text-xs leading-5">{truncated ? `${text}…` : text}</span>;
  return (
    <span className="flex items-center gap-2 tabular-nums">
      <span aria-hidden className="h-1 flex-1 overflow-hidden rounded-full bg-line">
        <span className="block h-full bg-accent/70" style={{ width: `${percent}%` }} />
      </span>
      {format.number(percent / 100, { style: 'percent', maximumFractionDigits: 1 })}
    </span>
  );
}

function Lock({ lock: { token, expiresAt } }: { lock: NonNullable<JobDetails['lock']> }): ReactNode {
  const t = useTranslations('jobs');
  const duration = useDuration();
  const now = useNow();
  return (
    <>
      <span className="tabular-nums">
        {expiresAt ? t('lockLeft', { duration: duration(Date.parse(expiresAt) - now) }) : t('lockNever')}
      </span>
      <span className="block font-mono text-xs text-soft">{token}</span>
    </>
  );
}

export function JobTimeline({ message: { state }, job: { timeline } }: JobProps): ReactNode {
  const t = useTranslations('jobs.timeline');
  const duration = useDuration();
  const { addedAt, dueAt, startedAt, finishedAt, waitMs, runMs } = timeline;
  const steps = (
    [
      ['added', addedAt],
      [state === 'delayed' ? 'due' : 'firstDue', dueAt],
      ['started', startedAt],
      ['finished', finishedAt],
    ] as const
  )
    .flatMap(([step, at]) => (at ? { step, at } : []))
    .sort((a, b) => a.at.localeCompare(b.at));
  if (!steps.length) return null;

  const running = state === 'active' && startedAt;
  return (
    <Section
      title={t('title')}
      aside={
        <span className="flex gap-3 tabular-nums">
          {waitMs !== null && <span>{t('waited', { duration: duration(waitMs, true) })}</span>}
          {runMs !== null && <span>{t('ran', { duration: duration(runMs, true) })}</span>}
          {running && (
            <span>
              {t('running')} <Elapsed since={running} />
            </span>
          )}
        </span>
      }
    >
      <Facts facts={steps.map(({ step, at }) => [t(step), <Time key={step} at={at} />])} />
    </Section>
  );
}

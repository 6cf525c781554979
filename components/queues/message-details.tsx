import type { ReactNode } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import type { JobDetails, JobText } from '@/lib/schemas/jobs';
import type { Message, Queue } from '@/lib/schemas/queues';
import { Disclosure } from '../jobs/disclosure';
import { JobErrors } from '../jobs/job-errors';
import { JobFacts, JobTimeline } from '../jobs/job-facts';
import { FlowTree } from '../jobs/job-flow';
import { LogLines } from '../jobs/job-logs';
import { RemoveChildren } from '../jobs/remove-children';
import { jobPath, useJobPart } from '../jobs/use-job';
import { CodeBlock } from '../ui/code-block';
import { Facts } from '../ui/facts';
import { ErrorNotice, Notice } from '../ui/notice';
import { Skeleton } from '../ui/page';
import { Section } from '../ui/side-panel';
import { Time } from '../ui/time';
import { DueIn } from './due-in';
import { useSizeText } from './use-size-text';

/** A job whose details cannot be read still shows all that a plain message does. */
export function MessageDetails({
  queue,
  message,
  canAct,
}: {
  queue: Queue;
  message: Message;
  canAct: boolean;
}): ReactNode {
  const t = useTranslations('queues');
  const texts = useTranslations('jobs');
  const format = useFormatter();
  const sizeText = useSizeText();
  const path = jobPath(queue.id, message.id);
  const isJob = queue.kind !== 'redisson';
  const running = message.state === 'active';
  const { data, error } = useJobPart<JobDetails>(isJob ? `${path}/details` : null, running);
  if (isJob && !data && !error) return <Skeleton rows={5} />;

  const job = error ? undefined : data;
  const damaged = new Set([...(message.damagedFields ?? []), ...(job?.damagedFields ?? [])]);
  return (
    <>
      <ErrorNotice error={error?.status === 404 ? null : error} />
      {damaged.size > 0 && <Notice tone="warn">{texts('damaged', { fields: format.list(damaged) })}</Notice>}
      {job ? <JobFacts message={message} job={job} /> : <MessageFacts message={message} />}
      <JobErrors message={message} job={job} />
      {job && <JobTimeline message={message} job={job} />}
      {job && (job.inFlow || job.logLines > 0 || job.options) && (
        <div className="-my-1 flex flex-col gap-1.5">
          {job.inFlow && (
            <Disclosure title={texts('flow.title')}>
              <FlowTree path={path} />
              <RemoveChildren path={path} allowed={canAct && message.state === 'waiting-children'} />
            </Disclosure>
          )}
          {job.logLines > 0 && (
            <Disclosure title={texts('logs.title')} aside={texts('logs.count', { count: job.logLines })}>
              <LogLines path={path} running={running} />
            </Disclosure>
          )}
          {job.options && (
            <Disclosure title={texts('options.title')}>
              <StoredText {...job.options} />
            </Disclosure>
          )}
        </div>
      )}
      <Section title={t('payload')} aside={sizeText(message.payload.bytes)}>
        <StoredText {...message.payload} />
      </Section>
      {job?.result && job.result.text !== 'null' && (
        <Section title={texts('result')} aside={sizeText(job.result.bytes)}>
          <StoredText {...job.result} />
        </Section>
      )}
    </>
  );
}

function MessageFacts({ message: { name, dueAt, createdAt, finishedAt, attempts } }: { message: Message }): ReactNode {
  const t = useTranslations('queues');
  return (
    <Facts
      facts={[
        [t('name'), name],
        [t('due'), dueAt && <DueIn at={dueAt} />],
        [t('dueAt'), dueAt && <Time at={dueAt} />],
        [t('createdAt'), createdAt && <Time at={createdAt} />],
        [t('finishedAt'), finishedAt && <Time at={finishedAt} />],
        [t('attempts'), attempts || null],
      ]}
    />
  );
}

function StoredText({ text, truncated, bytes }: JobText): ReactNode {
  const t = useTranslations('queues');
  const sizeText = useSizeText();
  return (
    <>
      {truncated && (
        <Notice>{t('payloadCut', { shown: sizeText(new Blob([text]).size), size: sizeText(bytes) })}</Notice>
      )}
      <CodeBlock json={!truncated && /^\s*[[{]/.test(text)} text={text} />
    </>
  );
}

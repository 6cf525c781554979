import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { totalOf } from '@/lib/message-states';
import type { Operation } from '@/lib/schemas/operations';
import type { QueueLimits } from '@/lib/schemas/queue-controls';
import type { Queue } from '@/lib/schemas/queues';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { OperationDialog } from '../operations/operation-dialog';
import { FormDialog } from '../ui/dialog';
import { Field, Input } from '../ui/fields';
import { Notice } from '../ui/notice';
import { ReasonField } from '../ui/reason-field';

export function LimitsDialog({
  queue,
  limits,
  onClose,
}: {
  queue: Queue;
  limits: QueueLimits;
  onClose(): void;
}): ReactNode {
  const t = useTranslations('manage');
  const [typed, setTyped] = useState({
    concurrency: String(limits.concurrency ?? ''),
    rate: String(limits.rateLimit?.max ?? ''),
    perSeconds: String((limits.rateLimit?.durationMs ?? 1000) / 1000),
  });
  const body: QueueLimits = {
    concurrency: Number(typed.concurrency) || null,
    rateLimit: typed.rate ? { max: Number(typed.rate), durationMs: Math.round(1000 * Number(typed.perSeconds)) } : null,
  };
  const save = useAction(() => send('PUT', `/queues/${queue.id}/limits`, body), {
    changes: ['setup'],
    onDone: onClose,
  });
  return (
    <FormDialog title={t('limits')} submitLabel={t('save')} action={save} onSubmit={save.mutate} onClose={onClose}>
      <p className="text-soft">{t('limitsHint')}</p>
      <div className="grid items-end gap-3 sm:grid-cols-3">
        {(['concurrency', 'rate', 'perSeconds'] as const).map((name) => (
          <Field key={name} label={t(name)}>
            <Input
              type="number"
              {...(name === 'perSeconds'
                ? { min: 0.001, step: 'any', required: true }
                : { min: 1, placeholder: t('noLimit') })}
              value={typed[name]}
              onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
            />
          </Field>
        ))}
      </div>
    </FormDialog>
  );
}

export function ObliterateDialog({ queue, onClose }: { queue: Queue; onClose(): void }): ReactNode {
  const t = useTranslations('manage');
  const router = useRouter();
  const [name, setName] = useState('');
  const [reason, setReason] = useState('');
  const start = useAction(() => send<Operation>('POST', `/queues/${queue.id}/obliterate`, { name, reason }));
  const count = totalOf(queue.counts);
  const title = t('obliterateTitle', { name: queue.name });
  if (start.data) return <OperationDialog id={start.data.id} title={title} onClose={() => router.push('/queues')} />;
  return (
    <FormDialog
      title={title}
      submitLabel={t('obliterateSubmit', { count })}
      submitLook="danger"
      blocked={name !== queue.name || !reason.trim()}
      action={start}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <Notice tone="bad">{t('obliterateEffect')}</Notice>
      <Field label={t('typeName', { name: queue.name })}>
        <Input autoComplete="off" spellCheck={false} value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}

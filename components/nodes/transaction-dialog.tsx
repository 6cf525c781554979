import clsx from 'clsx';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { failedStepOf } from '@/lib/node-rules';
import type { NodeStep } from '@/lib/schemas/nodes';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { Badge } from '../ui/badge';
import { IconButton } from '../ui/button';
import { Clipped } from '../ui/data-table';
import { FormDialog } from '../ui/dialog';
import { ReasonField } from '../ui/reason-field';
import { toast } from '../ui/toast';
import { type StagedStep, Warnings } from './step-dialog';

const TONES = { create: 'good', edit: 'accent', delete: 'bad', check: 'neutral' } as const;

interface TransactionDialogProps {
  source: string;
  staged: StagedStep[];
  onChange(staged: StagedStep[]): void;
  onClose(): void;
}

export function TransactionDialog({ source, staged, onChange, onClose }: TransactionDialogProps): ReactNode {
  const t = useTranslations('nodes.transaction');
  const [reason, setReason] = useState('');
  const steps = staged.map(({ step }) => step);
  const accept = [...new Set(staged.flatMap(({ warnings }) => warnings))];
  const replace = (rest: StagedStep[]): void => {
    onChange(rest);
    if (!rest.length) onClose();
  };
  const commit = useAction(() => send('POST', `/nodes/${source}/transaction`, { steps, reason, accept }), {
    changes: ['nodes'],
    onDone() {
      toast(t('done', { count: steps.length }));
      replace([]);
    },
  });
  const failed = failedStepOf(commit.error?.message ?? '');

  return (
    <FormDialog
      wide
      title={t('title')}
      submitLabel={t('submit', { count: steps.length })}
      submitLook={accept.length || steps.some(({ type }) => type === 'delete') ? 'danger' : 'primary'}
      blocked={!reason.trim()}
      action={commit}
      onSubmit={commit.mutate}
      onClose={onClose}
    >
      <p className="text-soft">{t('effect')}</p>
      <ol className="divide-y overflow-hidden rounded-md border">
        {steps.map((step, index) => (
          <li
            key={index}
            className={clsx('flex items-start gap-2 py-1.5 pr-1.5 pl-3', index === failed && 'bg-bad-wash')}
          >
            <span className="w-4 shrink-0 pt-1 text-soft tabular-nums">{index + 1}</span>
            <div className="flex min-w-0 flex-1 flex-col gap-0.5 py-1">
              <span className="flex items-start gap-2">
                <Badge tone={TONES[step.type]}>{t(`types.${step.type}`)}</Badge>
                <span className="font-mono wrap-anywhere">{step.path}</span>
              </span>
              <StepDetails step={step} />
              {index === failed && <span className="font-semibold text-bad">{t('failed', { step: index + 1 })}</span>}
            </div>
            <IconButton
              label={t('remove', { step: index + 1 })}
              icon={X}
              disabled={commit.isPending}
              onClick={() => {
                commit.reset();
                replace(staged.filter((_, place) => place !== index));
              }}
            />
          </li>
        ))}
      </ol>
      <Warnings warnings={accept} />
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}

function StepDetails({ step }: { step: NodeStep }): ReactNode {
  const t = useTranslations('nodes');
  if (step.type === 'check') return null;
  if (step.type === 'delete')
    return (
      step.descendants > 0 && (
        <span className="text-soft">{t('transaction.withBelow', { count: step.descendants })}</span>
      )
    );
  return (
    <span className="flex items-center gap-1.5 text-xs text-soft">
      {step.type === 'create' && step.sequential && <Badge>{t('create.sequential')}</Badge>}
      {step.type === 'create' && step.ephemeral && <Badge>{t('ownEphemeral')}</Badge>}
      {step.type === 'create' && step.acl !== 'parent' && <Badge>{t(`create.acls.${step.acl}`)}</Badge>}
      {step.encoding === 'hex' && <Badge>{t('encodings.hex')}</Badge>}
      {step.data ? <Clipped text={step.data} className="font-mono" /> : t('noData')}
    </span>
  );
}

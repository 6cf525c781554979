import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { MAX_NODE_STEPS, type NodeWarning } from '@/lib/node-rules';
import type { NodeOutcome, NodePreview, NodeStep } from '@/lib/schemas/nodes';
import { type ApiError, send } from '../data/api';
import { useAction } from '../data/use-action';
import { OperationDialog } from '../operations/operation-dialog';
import { FormDialog } from '../ui/dialog';
import { Checkbox } from '../ui/fields';
import { Notice } from '../ui/notice';
import { ReasonField } from '../ui/reason-field';
import { toast } from '../ui/toast';

export interface StagedStep {
  step: NodeStep;
  warnings: NodeWarning[];
}

export interface Staging {
  count: number;
  add(staged: StagedStep): void;
}

export interface StepDialogBasics {
  source: string;
  staging: Staging;
  onClose(): void;
}

interface StepDialogProps extends StepDialogBasics {
  title: string;
  submitLabel: string;
  step: Exclude<NodeStep, { type: 'check' }>;
  blocked?: boolean;
  preview: { data: NodePreview | undefined; error: ApiError | null; isFetching: boolean; refetch(): unknown };
  onDone?(path: string): void;
  children: ReactNode;
}

/** One write, which is either made now or added to the transaction. */
export function StepDialog(props: StepDialogProps): ReactNode {
  const { source, staging, title, step, preview, onClose } = props;
  const t = useTranslations('nodes');
  const [reason, setReason] = useState('');
  const [wantsStaging, setWantsStaging] = useState(staging.count > 0);
  const canStage = staging.count < MAX_NODE_STEPS && preview.data?.atomic !== false;
  const staged = wantsStaging && canStage;
  const warnings = preview.data?.warnings ?? [];
  const write = useAction(
    () => send<NodeOutcome>('POST', `/nodes/${source}/${step.type}`, { ...step, reason, accept: warnings }),
    {
      changes: ['nodes'],
      onDone({ outcome, paths: [path = step.path] }) {
        if (outcome === 'started') return;
        toast(t(`${step.type}.done`, { path }));
        onClose();
        props.onDone?.(path);
      },
    },
  );
  const submit = (): void => {
    if (staged) {
      staging.add({ step, warnings });
      onClose();
    } else write.mutate(undefined, { onError: () => preview.refetch() });
  };

  const operation = write.data?.operation;
  if (operation) return <OperationDialog id={operation.id} title={title} onClose={onClose} />;
  return (
    <FormDialog
      title={title}
      submitLabel={staged ? t('transaction.add') : props.submitLabel}
      submitLook={!staged && (step.type === 'delete' || warnings.length) ? 'danger' : 'primary'}
      blocked={props.blocked || !preview.data || preview.isFetching || (!staged && !reason.trim())}
      action={{ isPending: write.isPending, error: write.error ?? preview.error }}
      onSubmit={submit}
      onClose={onClose}
    >
      {props.children}
      <Warnings warnings={warnings} />
      {!staged && <ReasonField value={reason} onChange={setReason} />}
      {canStage && (
        <Checkbox
          label={t('transaction.stage')}
          hint={t('transaction.stageHint')}
          checked={staged}
          onChange={setWantsStaging}
        />
      )}
    </FormDialog>
  );
}

export function Warnings({ warnings }: { warnings: NodeWarning[] }): ReactNode {
  const t = useTranslations('nodes.warnings');
  return warnings.map((warning) => (
    <Notice key={warning} tone="warn">
      {t(warning)}
    </Notice>
  ));
}

import { type ReactNode, useState } from 'react';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { FormDialog } from '../ui/dialog';
import { ReasonField } from '../ui/reason-field';

interface ReasonDialogProps {
  title: string;
  /** The holder or waiter that it is about. */
  subject: string;
  effect: string;
  submitLabel: string;
  path: string;
  body: object;
  onDone?(): void;
  onClose(): void;
}

/** An action on one holder or waiter, with a reason for the record. */
export function ReasonDialog({ subject, effect, path, body, onDone, ...dialog }: ReasonDialogProps): ReactNode {
  const [reason, setReason] = useState('');
  const act = useAction(() => send('POST', path, { ...body, reason }), {
    onDone() {
      onDone?.();
      dialog.onClose();
    },
  });
  return (
    <FormDialog {...dialog} submitLook="danger" blocked={!reason.trim()} action={act} onSubmit={act.mutate}>
      <p className="font-mono text-xs wrap-anywhere">{subject}</p>
      <p>{effect}</p>
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}

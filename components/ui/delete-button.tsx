import { type LucideIcon, Trash2 } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { IconButton } from './button';
import { DeleteDialog } from './delete-dialog';

interface DeleteButtonProps extends Omit<ComponentProps<typeof DeleteDialog>, 'onClose'> {
  icon?: LucideIcon;
  className?: string;
}

/** At the end of a row. It asks before it deletes. */
export function DeleteButton({ icon = Trash2, className, ...dialog }: DeleteButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton label={dialog.title} icon={icon} className={className} onClick={() => setAsking(true)} />
      {asking && <DeleteDialog {...dialog} onClose={() => setAsking(false)} />}
    </>
  );
}

import clsx from 'clsx';
import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { useTranslations } from 'use-intl';
import type { ApiError } from '../data/api';
import { Button, type ButtonLook, IconButton } from './button';
import { ErrorNotice } from './notice';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser's own element traps focus and gives it back. */
export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const t = useTranslations('common');
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('[data-first], input, textarea')?.focus();
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={element}
      aria-labelledby={titleId}
      onCancel={(event) => {
        event.preventDefault();
        onClose();
      }}
      className={clsx(
        'mx-auto mt-[9vh] max-h-[86dvh] scroll-pb-20 w-[calc(100%-1.5rem)] rounded-xl border bg-surface text-ink shadow-2xl max-sm:mt-3 max-sm:max-h-[calc(100dvh-1.5rem)]',
        wide ? 'max-w-2xl' : 'max-w-lg',
      )}
    >
      <header className="flex items-center justify-between gap-3 pt-4 pr-3 pl-5">
        <h2 id={titleId} className="min-w-0 text-[15px] font-semibold wrap-anywhere">
          {title}
        </h2>
        <IconButton label={t('close')} icon={X} onClick={onClose} />
      </header>
      <div className="p-5 pt-3">{children}</div>
    </dialog>
  );
}

/** Shows how something went, and has only a way out. */
export function ReportDialog({ children, ...dialog }: Omit<DialogProps, 'wide'>): ReactNode {
  const t = useTranslations('common');
  return (
    <Dialog wide {...dialog}>
      {children}
      <div className="mt-4 flex justify-end">
        <Button data-first onClick={dialog.onClose}>
          {t('done')}
        </Button>
      </div>
    </Dialog>
  );
}

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  submitLook?: ButtonLook;
  /** The form is not ready to be sent. */
  blocked?: boolean;
  action: { isPending: boolean; error: ApiError | null };
  onSubmit(): void;
}

export function FormDialog({
  submitLabel,
  submitLook = 'primary',
  blocked,
  action,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const t = useTranslations('common');
  return (
    // Closing while the answer is on its way would hide the outcome.
    <Dialog {...dialog} onClose={() => action.isPending || dialog.onClose()}>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!blocked && !action.isPending) onSubmit();
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.requestSubmit();
        }}
      >
        {children}
        <ErrorNotice error={action.error} />
        <div className="sticky bottom-0 -mx-5 -mt-3 -mb-5 flex justify-end gap-2 bg-surface px-5 pt-3 pb-5">
          <Button onClick={dialog.onClose} disabled={action.isPending}>
            {t(submitLabel.startsWith(t('cancel')) ? 'back' : 'cancel')}
          </Button>
          <Button type="submit" look={submitLook} disabled={blocked || action.isPending}>
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

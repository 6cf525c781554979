import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const LOOKS = {
  plain: 'border border-edge bg-surface hover:bg-raised',
  primary: 'bg-accent text-on-solid hover:opacity-90',
  danger: 'bg-bad text-on-solid hover:opacity-90',
  quiet: 'text-soft hover:bg-raised hover:text-ink',
};

export type ButtonLook = keyof typeof LOOKS;

export function buttonClass(look: ButtonLook = 'plain'): string {
  return clsx(
    'inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md px-3 font-medium whitespace-nowrap',
    'focus-visible:outline-offset-2 disabled:opacity-50',
    LOOKS[look],
  );
}

export const iconButtonClass = clsx('inline-grid size-7 shrink-0 place-items-center rounded-md', LOOKS.quiet);

/** For a label that leaves only its icon on a phone, or when a panel is open beside the page. */
export const ROOMY_LABEL = 'max-sm:sr-only lg:@max-5xl:sr-only';

interface ButtonProps extends ComponentProps<'button'> {
  look?: ButtonLook;
  icon?: LucideIcon;
  /** The key that does the same, shown where there is a keyboard. */
  shortcut?: string;
}

export function Button({ look, icon: Icon, shortcut, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" aria-keyshortcuts={shortcut} className={clsx(buttonClass(look), className)} {...rest}>
      {Icon && <Icon size={14} aria-hidden />}
      {children}
      {shortcut && (
        <kbd
          aria-hidden
          className="-mr-1 rounded border border-current/30 px-1 font-sans text-xs leading-4 font-normal max-md:hidden @max-5xl:hidden"
        >
          {shortcut}
        </kbd>
      )}
    </button>
  );
}

export function IconButton({
  label,
  icon: Icon,
  className,
  ...rest
}: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  return (
    <button type="button" aria-label={label} title={label} className={clsx(iconButtonClass, className)} {...rest}>
      <Icon size={15} aria-hidden />
    </button>
  );
}

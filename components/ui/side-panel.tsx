import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useTranslations } from 'use-intl';
import { IconButton } from './button';
import { CopyButton } from './copy-button';
import { useKeys } from './use-keys';

interface SidePanelProps {
  title: string;
  badges?: ReactNode;
  /** Icons beside the title. */
  tools?: ReactNode;
  footer?: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** Beside the list on a wide screen, and over it on a narrow one. */
export function SidePanel({ title, badges, tools, footer, onClose, children }: SidePanelProps): ReactNode {
  const t = useTranslations('common');
  useKeys({ Escape: onClose });
  // So that Tab goes on from here, unless the keys are in use elsewhere.
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!document.activeElement?.matches('input, select, [role=tree]')) element.current?.focus();
  }, []);
  return (
    <aside
      ref={element}
      tabIndex={-1}
      aria-label={t('details')}
      className="fixed inset-0 z-20 flex flex-col bg-surface outline-none lg:static lg:w-100 lg:shrink-0 lg:border-l 2xl:w-120"
    >
      <header className="flex min-h-13 shrink-0 items-start gap-1 border-b py-3 pr-3 pl-4">
        <h2 className="line-clamp-4 min-w-0 flex-1 pt-1 font-mono font-semibold wrap-anywhere">{title}</h2>
        {tools}
        <CopyButton text={title} />
        <IconButton label={t('close')} icon={X} onClick={onClose} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
      <div tabIndex={0} className="flex min-h-0 flex-1 flex-col gap-5 overflow-y-auto p-4">
        {badges && <div className="-mb-1 flex flex-wrap gap-1.5">{badges}</div>}
        {children}
      </div>
      {footer && (
        <footer className="flex shrink-0 flex-wrap items-center gap-2 border-t p-3 empty:hidden">{footer}</footer>
      )}
    </aside>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="flex flex-col gap-2">
      <div className="flex items-center justify-between text-xs text-soft">
        <h3 className="font-semibold">{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}

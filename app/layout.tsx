import localFont from 'next/font/local';
import type { ReactNode } from 'react';
import { Providers } from '@/components/shell/providers';
import './globals.css';

const inter = localFont({
  src: '../node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2',
  weight: '100 900',
  variable: '--font-inter',
  adjustFontFallback: false,
});

/** Runs before the first paint, so that a dark page never flashes white. */
const APPLY_THEME = "document.documentElement.dataset.theme=localStorage.getItem('lockwatch.theme')";

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" className={inter.variable} suppressHydrationWarning>
      <head>
        <script>{APPLY_THEME}</script>
      </head>
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}

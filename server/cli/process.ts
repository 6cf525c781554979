import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';

/** The build puts the pages beside the bundled code. */
export const PAGES_FOLDER = join(import.meta.dirname, 'pages');

/** On a machine with memory to spare, V8 would let garbage grow to three times the live data before collecting it. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
}

/** The handlers stay, because Ctrl-C under npm arrives twice and the second must not cut the clean-up short. */
export function untilStopped(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}

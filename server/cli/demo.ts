import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { newSecret } from '../auth/secrets';
import { DEFAULT_PORT, type Options } from '../config/settings';
import { OUTAGE_MS } from '../demo/drill';
import { DRILL_NAME, startDemo } from '../demo/start';
import { keepHeapSmall, PAGES_FOLDER, untilStopped } from './process';

export async function demo({ host, port, publicUrl }: Options): Promise<void> {
  keepHeapSmall();
  const stopped = untilStopped();
  const undo: (() => Promise<unknown>)[] = [];
  try {
    const dataDir = await mkdtemp(join(tmpdir(), 'lockwatch-demo-'));
    undo.push(() => rm(dataDir, { recursive: true, force: true }));
    port ??= String(await getPort({ port: DEFAULT_PORT, host: '127.0.0.1' }));
    const options = { host, port, publicUrl, dataDir, pagesFolder: PAGES_FOLDER };
    const server = await startDemo(options, (step) => undo.push(step));

    const credentials = { email: 'demo@example.com', password: newSecret(15) };
    const firstAdmin = server.runtime?.firstAdmin;
    await firstAdmin?.create(firstAdmin.token ?? '', credentials);
    console.log('\nThis is the Lockwatch demo: a private Redis with made-up traffic, all removed when you stop it.');
    console.log(
      `Its troubles are staged. The source ${DRILL_NAME} even goes down now and then, for ${OUTAGE_MS / 1000} s.`,
    );
    console.log(`\n  ${server.url}/login#${new URLSearchParams(credentials)}\n`);
    console.log('To watch your own Redis, add: --redis redis://host:6379');
    await stopped;
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

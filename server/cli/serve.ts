import { type Options, resolveSettings, type Settings, sourcesIn } from '../config/settings';
import { startServer } from '../http/listen';
import { log } from '../log';
import { Refusal } from '../refusal';
import type { Runtime } from '../runtime';
import { labelOf } from '../store/store';
import { keepHeapSmall, PAGES_FOLDER, untilStopped } from './process';

export async function serve(options: Options): Promise<void> {
  const settings = resolveSettings(options);
  const sources = requireSources(settings);
  keepHeapSmall();
  const stopped = untilStopped();
  const server = await startServer(settings, { pagesFolder: PAGES_FOLDER, onLead: offerFirstAdmin });
  console.log(`Lockwatch is at ${server.url}`);
  console.log(`Watching ${sources.map(({ name }) => name).join(', ')}. Its own data is in ${labelOf(settings)}`);
  if (!server.runtime)
    console.log('Another replica leads. If there is no user yet, it has printed the link that creates the first.');

  log.info({ signal: await stopped }, 'Stopping.');
  await server.stop();
}

export function requireSources(settings: Settings): ReturnType<typeof sourcesIn> {
  const sources = sourcesIn(settings);
  if (!sources.length) {
    throw new Refusal(
      400,
      'no-source',
      'There is nothing to watch. Name a source with --redis URL, --zookeeper HOST:PORT or --sql URL, or try `lockwatch demo`.',
    );
  }
  return sources;
}

function offerFirstAdmin({ firstAdmin: { token } }: Runtime, url: string): void {
  // After the lines that say where it is.
  if (token)
    setImmediate(() => console.log(`\nCreate the first admin with this one-time link:\n\n  ${url}/setup#${token}\n`));
}

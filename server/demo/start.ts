import { newSecret } from '../auth/secrets';
import { type Options, resolveSettings } from '../config/settings';
import { type RunningServer, startServer } from '../http/listen';
import { startRedisServer } from '../programs/redis-server';
import { startAlertReceiver } from './alert-receiver';
import { startDrill } from './drill';
import { DEMO_RETENTION } from './limits';
import { DEMO_TASKS } from './task-traffic';
import { startTraffic } from './traffic';

interface DemoOptions extends Pick<Options, 'host' | 'port' | 'publicUrl' | 'dataDir'> {
  pagesFolder?: string;
}

export const DRILL_NAME = 'outage-drill';
/** A limit that the traffic never nears, with a policy under which a lock could be dropped. */
const REDIS_CONFIG = ['maxmemory 256mb', 'maxmemory-policy volatile-lru'];

/** Starts the demo's servers, its traffic and a Lockwatch over them. Run the steps given to `undo` last to first. */
export async function startDemo(
  { pagesFolder, ...options }: DemoOptions,
  undo: (step: () => Promise<unknown>) => void,
): Promise<RunningServer> {
  const redis = await startRedisServer({ password: newSecret(), config: REDIS_CONFIG });
  undo(redis.stop);
  undo(await startTraffic(redis.url));
  const drill = await startDrill();
  undo(drill.stop);
  const receiver = await startAlertReceiver();
  undo(receiver.stop);

  const settings = resolveSettings({ ...options, redis: [redis.url, drill.url], webhook: [receiver.url] });
  const sources = settings.redis.map((source, index) => {
    const name = index ? DRILL_NAME : 'demo';
    return { ...source, id: name, name };
  });
  const tasks = DEMO_TASKS.map((task) => ({ ...task, source: 'demo' }));
  const server = await startServer(
    { ...settings, redis: sources, tasks, retention: DEMO_RETENTION, demo: true },
    { pagesFolder },
  );
  undo(server.stop);
  return server;
}

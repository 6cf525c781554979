import { setMaxListeners } from 'node:events';
import type { QueueBaseOptions } from 'bullmq';
import { Redis } from 'ioredis';
import { startFlowTraffic } from './flow-traffic';
import { startJobTraffic } from './job-traffic';
import { startLockTraffic } from './lock-traffic';
import { startMessageTraffic } from './message-traffic';
import { startTaskTraffic } from './task-traffic';

/** Plays the applications that Lockwatch watches. Returns a function that stops them. */
export async function startTraffic(url: string): Promise<() => Promise<void>> {
  const connections: Redis[] = [];
  const connect = (): Redis => {
    const connection = new Redis(url, { maxRetriesPerRequest: null });
    connections.push(connection);
    return connection;
  };
  // Its check of the server would fill the terminal with warnings about eviction.
  const forBullmq = (): QueueBaseOptions => ({ connection: connect(), skipVersionCheck: true });
  const running = new AbortController();
  setMaxListeners(0, running.signal);

  const lockLoops = startLockTraffic(connect(), connect, running.signal);
  const closeJobs = await startJobTraffic(forBullmq(), running.signal);
  const messageLoops = await startMessageTraffic(connect(), connect(), running.signal);
  const taskLoop = startTaskTraffic(connect(), running.signal);
  const closeFlows = startFlowTraffic(forBullmq(), running.signal);
  return async () => {
    running.abort();
    await Promise.all([...lockLoops, ...messageLoops, taskLoop, closeJobs(), closeFlows()]);
    for (const connection of connections) connection.disconnect();
  };
}

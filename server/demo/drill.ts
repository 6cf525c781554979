import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import { newSecret } from '../auth/secrets';
import { startRedisServer } from '../programs/redis-server';
import { pause, repeat } from '../repeat';

const CLOCK_AHEAD_S = 7;
const FIRST_OUTAGE_MS = 30_000;
/** Long enough for an alert to fire. */
export const OUTAGE_MS = 15_000;
const OUTAGE_EVERY_MS = 600_000;
const TIME_REPLY = /(?<=\*2\r\n\$10\r\n)\d{10}(?=\r\n\$[1-6]\r\n)/g;

/** An empty Redis with the faults of a whole server: its clock reads ahead, and now and then it freezes. */
export async function startDrill(): Promise<{ url: string; stop(): Promise<void> }> {
  const redis = await startRedisServer({ password: newSecret() });
  // A process cannot be given a clock of its own without a preloaded library, so a relay changes what TIME answers.
  const relay = createServer({ noDelay: true }, (client) =>
    pipeline(client, connect(redis.port, '127.0.0.1'), clockAhead(), client, () => undefined),
  );
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  const running = new AbortController();
  const { signal } = running;
  const outages = repeat(OUTAGE_EVERY_MS - FIRST_OUTAGE_MS - OUTAGE_MS, signal, async () => {
    await pause(FIRST_OUTAGE_MS, signal);
    process.kill(redis.pid, 'SIGSTOP');
    await pause(OUTAGE_MS, signal);
    process.kill(redis.pid, 'SIGCONT');
  });

  const url = new URL(redis.url);
  url.port = String((relay.address() as AddressInfo).port);
  return {
    url: url.href,
    async stop() {
      running.abort();
      await outages;
      relay.close();
      await redis.stop();
    },
  };
}

function clockAhead(): Transform {
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const shifted = chunk.toString('latin1').replace(TIME_REPLY, (time) => String(Number(time) + CLOCK_AHEAD_S));
      done(null, Buffer.from(shifted, 'latin1'));
    },
  });
}

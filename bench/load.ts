import { Agent, get } from 'node:http';

export interface Target {
  url: string;
  headers?: Record<string, string>;
}

/** Idle sockets are dropped before a server would, which could cut a request off. */
const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** Lighter than fetch, so that the client is not what is measured. Gives the body. */
export function read({ url, headers }: Target) {
  return new Promise<Buffer>((resolve, reject) => {
    get(url, { agent, headers }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () =>
        response.statusCode === 200
          ? resolve(Buffer.concat(chunks))
          : reject(new Error(`${url} gave ${response.statusCode}: ${Buffer.concat(chunks)}`)),
      );
    }).on('error', reject);
  });
}

export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

/** Each viewer asks again as soon as it has its answer. */
async function timesOf(target: Target | (() => Target), viewers: number, forMs: number) {
  const [times, endAt] = [[], performance.now() + forMs];
  const view = async () => {
    do {
      const startedAt = performance.now();
      await read(typeof target === 'function' ? target() : target);
      times.push(performance.now() - startedAt);
    } while (performance.now() < endAt);
  };
  await Promise.all(Array.from({ length: viewers }, view));
  return times;
}

/** The 95th percentile of each target, in ms. They take turns, so that other work on the machine meets all alike. */
export async function p95InTurn<Name extends string>(targets: Record<Name, Target | (() => Target)>, viewers: number) {
  const times = new Map<string, number[]>();
  for (let round = 0; round <= 3; round += 1) {
    for (const [name, target] of Object.entries<Target | (() => Target)>(targets)) {
      const measured = await timesOf(target, viewers, 1000);
      // The first round warms up.
      times.set(name, round ? times.get(name).concat(measured) : []);
    }
  }
  return Object.fromEntries([...times].map(([name, all]) => [name, percentile(all, 0.95)])) as Record<Name, number>;
}

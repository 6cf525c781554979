import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { Cleanup } from '../cleanup';

/** A request that the relay holds, with all that follows it on its connection. */
export interface Caught {
  pass(): void;
  /** The server never sees it. */
  cutBefore(): void;
  /** The server gets it, and the client never hears the answer. */
  cutAfter(): void;
}

/** Stands between a client and a server on loopback. */
export async function startRelay(cleanup: Cleanup, serverPort: number) {
  const sockets = new Set<Socket>();
  let trap: { matches(chunk: Buffer): boolean; spring(caught: Caught): void } | undefined;
  let lag: { text: string; ms: number } | undefined;

  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: '127.0.0.1', port: serverPort, noDelay: true });
    for (const socket of [client, server]) {
      sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
    }
    let holding = false;
    // Ended rather than reset, so that the server still reads what it was sent.
    client.on('close', () => holding || server.end());
    let lagMs = 0;
    const answer = (chunk: Buffer) => client.destroyed || client.write(chunk);
    server.on('close', () => client.destroy());
    server.on('data', (chunk: Buffer) => {
      if (lag && chunk.includes(lag.text)) lagMs = lag.ms;
      if (lagMs) setTimeout(answer, lagMs, chunk);
      else answer(chunk);
    });
    client.on('data', (chunk: Buffer) => {
      if (!trap?.matches(chunk)) return void server.write(chunk);
      holding = true;
      client.pause();
      const cut = (last: Buffer | string) => {
        client.destroy();
        server.end(last);
      };
      trap.spring({
        pass() {
          holding = false;
          if (client.destroyed) return cut(chunk);
          server.write(chunk);
          client.resume();
        },
        cutBefore: () => cut(''),
        cutAfter: () => cut(chunk),
      });
      trap = undefined;
    });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  cleanup.add(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });

  return {
    port: (relay.address() as AddressInfo).port,
    /** From an answer that holds this text on, every answer on its connection comes late. */
    lagAfter(text: string, ms: number) {
      lag = { text, ms };
    },
    catchNext: (matches: (chunk: Buffer) => boolean, timeoutMs = 60_000) =>
      new Promise<Caught>((spring, reject) => {
        trap = { matches, spring };
        setTimeout(() => reject(new Error('No such request came through the relay.')), timeoutMs).unref();
      }),
  };
}

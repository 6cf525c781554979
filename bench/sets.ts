import { once } from 'node:events';
import { connect } from 'node:net';

const CLIENTS = 20;
const PIPELINE = 16;
const REPLY_BYTES = '+OK\r\n'.length;

/** SETs of keys that are no locks. Written as ready bytes, because a client library would be slower than Redis. */
export async function unrelatedSets(port: number, count: number) {
  const client = async (_: unknown, number: number) => {
    const names = Array.from({ length: PIPELINE }, (_, index) => `cache:page:${number * PIPELINE + index}`);
    const bytes = Buffer.from(
      names.map((name) => `*3\r\n$3\r\nSET\r\n$${name.length}\r\n${name}\r\n$1\r\nx\r\n`).join(''),
    );
    let [left, awaited] = [Math.ceil(count / CLIENTS / PIPELINE), 0];
    const send = () => {
      awaited = PIPELINE * REPLY_BYTES;
      if (left-- > 0) socket.write(bytes);
      else socket.end();
    };
    const socket = connect({ port, host: '127.0.0.1', noDelay: true }, send).on('data', ({ length }) => {
      awaited -= length;
      if (!awaited) send();
    });
    await once(socket, 'close');
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
}

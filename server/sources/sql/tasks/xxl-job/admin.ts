import { Refusal, unansweredWrite } from '@/server/refusal';
import type { XxlJobAdmin } from '../../sql-source';
import { plainTextOf } from './log-format';

interface Reply {
  status: number;
  cookies: string[];
  /** Those of a JSON reply. 200 means accepted, whatever the status. */
  code?: unknown;
  msg?: unknown;
}

const TIMEOUT_MS = 5000;
const MAX_REPLY_BYTES = 65_536;
const MAX_MESSAGE_LENGTH = 300;
/** Up to 3.1, and from 3.2. */
const LOGIN_PATHS = ['login', 'auth/doLogin'];

/** XXL-JOB's admin, over the HTTP calls that its own pages make. Each write is sent once. */
export class AdminClient {
  private cookie?: string;
  private signingIn?: Promise<string>;

  constructor(private readonly settings: XxlJobAdmin) {}

  /** The parameter replaces the stored one, and none would mean an empty one. */
  run(id: string, executorParam: string): Promise<void> {
    return this.write('jobinfo/trigger', { id, executorParam, addressList: '' });
  }

  /** The id's field has another name from 3.3, and each version ignores the other's. */
  setStarted(id: string, started: boolean): Promise<void> {
    return this.write(started ? 'jobinfo/start' : 'jobinfo/stop', { id, 'ids[]': id });
  }

  private async write(path: string, form: Record<string, string>): Promise<void> {
    this.signingIn ??= this.signIn().finally(() => {
      this.signingIn = undefined;
    });
    const reply = await this.send(path, await this.signingIn, form).catch(() => undefined);
    if (reply?.code === 200) return;
    if (reply && (reply.code !== undefined || reply.status < 500)) throw this.refused('refused', reply);
    throw unansweredWrite("XXL-JOB's admin");
  }

  /** A login ends the account's last one, so it is kept. A page shows whether it still holds, with no write at stake. */
  private async signIn(): Promise<string> {
    const { username, password } = this.settings;
    if (this.cookie) {
      const { status, code } = await this.send('help', this.cookie);
      if (status === 200 && code === undefined) return this.cookie;
    }
    const replies: Reply[] = [];
    for (const path of LOGIN_PATHS) {
      const reply = await this.send(path, '', { userName: username, password });
      this.cookie = reply.cookies.map((cookie) => cookie.split(';')[0]).join('; ');
      if (reply.code === 200 && this.cookie) return this.cookie;
      replies.push(reply);
    }
    this.cookie = undefined;
    const answer = replies.findLast(({ code }) => code !== undefined);
    if (answer) throw this.refused('refused the login', answer);
    const statuses = replies.map(({ status }) => status).join(' and ');
    throw new Refusal(
      503,
      'admin-refused',
      `No XXL-JOB admin was found at ${this.settings.url}: its logins answered ${statuses}. Check the path in xxlJob.url.`,
    );
  }

  private async send(path: string, cookie: string, form?: Record<string, string>): Promise<Reply> {
    try {
      const response = await fetch(`${this.settings.url.replace(/\/+$/, '')}/${path}`, {
        method: form ? 'POST' : 'GET',
        headers: cookie ? { cookie } : {},
        body: form && new URLSearchParams(form),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const { code, msg } = await jsonOf(response);
      return { status: response.status, cookies: response.headers.getSetCookie(), code, msg };
    } catch (error) {
      const cause =
        Object(error).cause?.code ?? (Object(error).name === 'TimeoutError' ? 'no answer' : 'no connection');
      throw new Refusal(503, 'admin-down', `XXL-JOB's admin at ${this.settings.url} cannot be reached (${cause}).`);
    }
  }

  private refused(what: string, { status, code, msg }: Reply): Refusal {
    const said = typeof msg === 'string' ? plainTextOf(msg).replaceAll(this.settings.password, '***') : '';
    const cause = said.slice(0, MAX_MESSAGE_LENGTH) || `it answered ${code ?? status}.`;
    return new Refusal(503, 'admin-refused', `XXL-JOB's admin ${what}: ${cause}`);
  }
}

async function jsonOf({ body }: Response): Promise<Pick<Reply, 'code' | 'msg'>> {
  let bytes = Buffer.alloc(0);
  const reader = body?.getReader();
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes = Buffer.concat([bytes, chunk.value]);
    if (bytes.length > MAX_REPLY_BYTES) await reader?.cancel();
  }
  try {
    return Object(JSON.parse(bytes.toString()));
  } catch {
    return {};
  }
}

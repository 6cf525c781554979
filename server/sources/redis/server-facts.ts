import type { Concern } from '@/lib/schemas/concerns';
import type { RedisStatus } from '@/lib/schemas/redis-source';
import { clockConcerns } from '../status';
import type { RedisNode } from './node';

export interface ServerFacts {
  version: string | null;
  usage: RedisStatus['usage'];
  /** The policy, if it lets the server drop keys when memory is short. */
  evictionPolicy: string | null;
}

/** Before Redis 7, INFO takes one section at a time. Empty where it is forbidden. */
export async function readInfo(node: RedisNode, sections: string[]): Promise<string> {
  const replies = await Promise.all(sections.map((section) => node.tolerate(['INFO', section])));
  return replies.filter((reply) => typeof reply === 'string').join('');
}

export function infoField(info: string, name: string): string | undefined {
  return new RegExp(`^${name}:(.*?)\\r`, 'm').exec(info)?.[1];
}

export async function readServerFacts(node: RedisNode): Promise<ServerFacts> {
  const text = await readInfo(node, ['server', 'memory', 'clients']);
  if (!text) node.abilities.missing.add('INFO');
  const field = (name: string): string | undefined => infoField(text, name);

  const valkey = field('valkey_version');
  const redis = field('redis_version');
  const policy = field('maxmemory_policy');
  return {
    version: valkey ? `Valkey ${valkey}` : redis ? `Redis ${redis}` : null,
    usage: text
      ? {
          memoryBytes: Number(field('used_memory') ?? 0),
          memoryLimitBytes: Number(field('maxmemory') ?? 0),
          clients: Number(field('connected_clients') ?? 0),
        }
      : null,
    evictionPolicy: policy && policy !== 'noeviction' && Number(field('maxmemory')) > 0 ? policy : null,
  };
}

export function serverConcerns(node: RedisNode, facts: ServerFacts | undefined): Concern[] {
  const concerns: Concern[] = [];
  if (facts?.evictionPolicy) concerns.push({ code: 'may-evict', detail: facts.evictionPolicy });
  return [...concerns, ...clockConcerns(node.clockOffsetMs, node.label)];
}

export function totalUsage(all: readonly (ServerFacts | undefined)[]): RedisStatus['usage'] {
  const usages = all.flatMap((facts) => facts?.usage ?? []);
  const sum = (figure: keyof (typeof usages)[number]): number =>
    usages.reduce((total, usage) => total + usage[figure], 0);
  return usages.length
    ? { memoryBytes: sum('memoryBytes'), memoryLimitBytes: sum('memoryLimitBytes'), clients: sum('clients') }
    : null;
}

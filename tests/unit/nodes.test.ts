import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeNodeData } from '@/lib/node-rules';
import { shownData } from '@/server/nodes/node-facts';
import { zoneOfJavaName } from '@/server/sources/fixed-zones';
import { parseJobConfig } from '@/server/sources/zookeeper/elasticjob/job-config';

const seeded = { seed: 6, numRuns: 300 };

test('node data comes back as the bytes that were shown, also through a text box', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '模', '😀', '\r', '\n', '\t', '\0', '\ufeff', '\ufffd') });
  const anyBytes = fc.oneof(fc.uint8Array(), text).map((value) => Buffer.from(value));
  fc.assert(
    fc.property(anyBytes, (bytes) => {
      const { data, encoding } = shownData(bytes);
      expect(Buffer.from(decodeNodeData(data.replace(/\r\n?/g, '\n'), encoding))).toEqual(bytes);
    }),
    seeded,
  );
});

test("a job's config is read past Java tags, and no other text breaks the reader", () => {
  const known = 'jobName: "007"\nshardingTotalCount: 2\nmisfire: true\n';
  const tagged = `jobExtraConfigurations:\n- !!org.example.Tracing\n  password: secret\n${known}`;
  const config = parseJobConfig(Buffer.from(tagged));
  expect(config).toMatchObject({ generation: 3, name: '007', shardCount: 2, misfire: true, failover: false });
  expect(JSON.stringify(config)).not.toContain('secret');
  expect(parseJobConfig(Buffer.from(`shardingTotalCount: ${'['.repeat(20_000)}`))).toBeUndefined();

  const noise = fc.string({ unit: fc.constantFrom(...'{}[]:,-!&*"\'\n a1') });
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      expect([undefined, '007']).toContain(parseJobConfig(Buffer.from(`${before}\n${known}${after}`))?.name);
    }),
    seeded,
  );
});

test.each([
  ['GMT+08:00', 'GMT+8'],
  ['GMT+8', 'GMT+8'],
  ['GMT-0500', 'GMT-5'],
  ['GMT+530', 'GMT+5:30'],
  ['GMT+9:30', 'GMT+9:30'],
  ['GMT+99', 'GMT+0'],
])('the Java zone %s keeps the offset %s all year', (name, offset) => {
  const format = new Intl.DateTimeFormat('en', { timeZone: zoneOfJavaName(name) ?? '', timeZoneName: 'shortOffset' });
  for (const month of [0, 6])
    expect(format.formatToParts(Date.UTC(2030, month)).at(-1).value.replace(/T$/, 'T+0')).toBe(offset);
});

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { failSeventyJobs } from '../support/failures';
import { startReceiver } from '../support/receiver';
import { workbook } from '../support/workbook';
import { expectAccessible } from './axe';
import { ADMIN, test as base, expect, panel, row } from './fixtures';
import { find, tabTo } from './keyboard';

const HOUR_MS = 3_600_000;
const dialogOf = (page) => page.getByRole('dialog');

base.describe('a nightly task did not run', () => {
  const test = base.extend({
    sources: async ({ redis, cleanup }, use) => {
      await redis.client.set('lock:settle', '10.4.0.11');
      const cron = `0 ${new Date(Date.now() - 6 * HOUR_MS).getUTCHours()} * * *`;
      const file = join(await cleanup.folder(), 'config.json');
      await writeFile(
        file,
        JSON.stringify({ tasks: [{ name: 'settle', lock: 'lock:settle', cron, timeZone: 'UTC' }] }),
      );
      await use(['--redis', redis.url, '--config', file]);
    },
  });

  test('by keyboard, its lock is released, and the audit says by whom and why', async ({ admin: page, redis }) => {
    await page.goto('/');
    await expect(
      page.getByRole('link', { name: /^settle.*Stuck flag.*held by 10.4.0.11 for at least \d/ }),
    ).toBeVisible();
    await page.keyboard.type('j\n');
    await expect(panel(page).getByRole('button', { name: 'Force release' })).toBeVisible();
    await page.keyboard.press('r');
    await expect(dialogOf(page)).toContainText(/lock:settle.*10.4.0.11.*Held for≥ \d/);
    await page.keyboard.type('its host is gone\n');
    await expect(panel(page)).toContainText('not held now');
    await expect(row(page, 'settle')).not.toContainText('Stuck flag');
    expect(await redis.client.exists('lock:settle')).toBe(0);

    await find(page, 'audit');
    await expect(row(page, 'Release lock')).toContainText(/admin@example.com.*lock:settle.*its host is gone.*Released/);
    await page.keyboard.press('Enter');
    await expect(panel(page)).toContainText(/Holder10.4.0.11Held for≥ \d+s/);
  });

  test.describe(() => {
    test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, locale: 'zh-CN' });
    test('on a phone, in Chinese, the lock itself says who released it', async ({ admin: page, redis }) => {
      await page.goto('/');
      await page.getByRole('link', { name: /^lock:settle/ }).tap();
      await expect(panel(page)).toContainText('10.4.0.11');
      await page.getByRole('button', { name: '强制释放' }).tap();
      await page.getByLabel('原因').fill('主机已下线');
      await dialogOf(page).getByRole('button', { name: /^释放/ }).tap();
      await expect(panel(page)).toContainText(new RegExp(`${ADMIN.email}.*主机已下线`));
      expect(await redis.client.exists('lock:settle')).toBe(0);
      await page.keyboard.press('Escape');
      await expectAccessible(page);
    });
  });
});

const test = base.extend({
  receiver: async ({ cleanup }, use) => use(await startReceiver(cleanup)),
  sources: ({ redis, receiver }, use) => use(['--redis', redis.url, '--webhook', receiver.url]),
});

test('by keyboard, the message for order 48211 is moved to tomorrow 09:00 in Shanghai', async ({
  admin: page,
  redis,
}) => {
  const ran = [];
  redis.worker('orders', async ({ id }) => ran.push(id));
  await redis.queue('mail').add('a', { order: 7 }, { delay: 600_000 });
  await redis.queue('orders').add('a', { order: 48_211 }, { delay: 600_000 });
  await page.goto('/');
  await find(page, '48211');
  await expect(page.getByText('1 found; searched all 2')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(panel(page).getByRole('button', { name: 'Reschedule' })).toBeVisible();
  await page.keyboard.press('m');
  await tabTo(page.getByLabel('Time zone'));
  await page.keyboard.type('Shang');
  await page.keyboard.press('Control+Enter');

  const tomorrow = new Date(Date.now() + 24 * HOUR_MS).toLocaleDateString('sv', { timeZone: 'Europe/Berlin' });
  for (const place of [panel(page), row(page, '48211')])
    await expect(place.locator(`time[datetime="${tomorrow}T01:00:00.000Z"]`).first()).toBeAttached();
  expect(Number(await redis.client.zscore('bull:orders:delayed', '1')) / 4096).toBe(Date.parse(`${tomorrow}T01:00Z`));
  expect(ran).toEqual([]);
});

test.describe(() => {
  test.use({ locale: 'zh-CN', timezoneId: 'Asia/Shanghai' });
  test('by keyboard, in Chinese, 500 messages are scheduled from a workbook', async ({ admin: page, redis }) => {
    const queue = redis.queue('mail');
    await queue.getVersion();
    const day = Math.floor(Date.now() / 24 / HOUR_MS) + 30;
    // Excel counts days from 1900, and 0.375 of a day is 09:00.
    const due = { stored: String(day + 25_569.375), format: 1 };
    const rows = Array.from({ length: 500 }, (_, index) => [due, { stored: String(48_000 + index) }]);
    // Early, because a key press does not wait for the browser to start handing choosers over.
    const choosing = page.waitForEvent('filechooser');
    await page.goto('/queues');
    await expect(row(page, 'mail')).toBeVisible();
    await page.keyboard.press('Enter');
    await expect(page.getByRole('button', { name: '导入' })).toBeEnabled();
    await page.keyboard.press('i');
    await expect(dialogOf(page).locator('[type=file]')).toBeFocused();
    await page.keyboard.press('Space');
    const chooser = await choosing;
    await chooser.setFiles({ name: '计划.xlsx', mimeType: '', buffer: workbook([['发送时间', 'orderId'], ...rows]) });
    await expect(dialogOf(page).getByRole('button', { name: /500/ })).toBeEnabled();
    await page.keyboard.press('Control+Enter');

    await expect.poll(() => queue.getDelayedCount()).toBe(500);
    const jobs = await queue.getDelayed();
    expect(new Set(jobs.map(({ data }) => data.orderId)).size).toBe(500);
    const [, score] = await redis.client.zrange('bull:mail:delayed', '0', '0', 'WITHSCORES');
    expect(Math.floor(Number(score) / 4096)).toBe((24 * day + 1) * HOUR_MS);
  });
});

test('by keyboard, a failure leads to its cause, and all that failed that way are retried', async ({
  admin: page,
  redis,
}) => {
  const queue = await failSeventyJobs(redis);
  await page.goto('/');
  await find(page, 'history');
  await expect(page.getByText('70 entries')).toBeVisible();
  await page.keyboard.type('/timeout\n');
  await expect(page.getByText('40 entries')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(panel(page)).toContainText(/Timed out after \d+ ms/);
  await tabTo(panel(page).getByRole('link'));
  await page.keyboard.press('Enter');
  await expect(panel(page).getByRole('button', { name: 'Retry all 40 like it' })).toBeVisible();
  await page.keyboard.press('r');
  await expect(dialogOf(page).getByRole('button', { name: 'Retry 40 jobs' })).toBeEnabled();
  await page.keyboard.type('the gateway is back\n');
  await expect(page.getByText('Finished: 40 of 40')).toBeVisible();
  expect((await queue.getWaiting()).map(({ name }) => name)).toEqual(Array(40).fill('timeout'));

  await page.keyboard.press('Escape');
  const missing = page.getByRole('listitem').filter({ hasText: 'Order * not found' });
  await missing.getByRole('button', { name: 'Retry these' }).press('Enter');
  await dialogOf(page).getByRole('button', { name: 'Retry 20 jobs' }).click();
  await expect(page.getByText('Finished: 20 of 20')).toBeVisible();
  expect((await queue.getFailed()).map(({ name }) => name)).toEqual(Array(10).fill('address'));
});

test('by keyboard, an admin goes from failing jobs to their causes, and arranges to be told', async ({
  admin: page,
  redis,
  receiver,
}) => {
  await failSeventyJobs(redis);
  await page.goto('/');
  await expect(page.getByRole('link', { name: /^mail.*70 jobs failed for good in the last 15 minutes/ })).toBeVisible();
  await page.keyboard.type('j\n');
  const cause = page.getByRole('listitem').filter({ hasText: 'Order * not found' });
  await expect(cause).toBeVisible();
  await page.keyboard.press('a');
  await expect(dialogOf(page)).toContainText('No rule tells of these yet: No worker, Jobs failing.');
  await tabTo(page.getByLabel('After it has lasted'));
  await page.keyboard.type('0\n');
  await expect.poll(receiver.heard).toEqual(['firing jobs-failing mail']);

  await page.goto(receiver.calls[0].body.url);
  await expect(cause).toBeVisible();
  await page.getByRole('button', { name: /^Delayed/ }).click();
  await page.getByRole('link', { name: 'See the failures' }).click();
  await expect(cause).toBeVisible();
});

test('by keyboard, an admin arranges to be told of locks like this one, and then silences one', async ({
  admin: page,
  redis,
  receiver,
}) => {
  const card = (title) => page.locator('section').filter({ has: page.getByRole('heading', { name: title }) });
  await redis.takeHashLock('lock:order:48211');
  await page.goto('/locks');
  await expect(row(page, 'lock:order:48211')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(panel(page).getByRole('link', { name: 'Alert on this' })).toBeVisible();
  await page.keyboard.press('a');
  await expect(dialogOf(page)).toContainText('The default rule covers its serious concerns.');
  await expect(dialogOf(page)).toContainText(/Never expires.*tells webhook after 10s/);
  await expectAccessible(page);
  await expect(page.getByLabel('Name')).toBeFocused();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Name')).toHaveValue('lock:order:*');
  await expect(page.getByLabel('Name')).toBeFocused();
  await tabTo(page.getByLabel('After it has lasted'));
  await page.keyboard.type('0\n');
  await expect(card('Rules')).toContainText('Any concern: tells webhook after 0s.');

  await redis.client.set('lock:order:7', 'x');
  await expect(card('Now')).toContainText(/Firing.*lock:order:7.*Never expires/);
  await expect(card('Recent notices')).toContainText('Delivered');
  await page.getByRole('button', { name: 'Silence lock:order:7' }).press('Enter');
  await page.keyboard.type('being repaired\n');
  await expect(card('Now')).toContainText('Silenced');
  await expect(card('Silences')).toContainText('being repaired');
  await page.getByRole('button', { name: 'Send a test to webhook' }).press('Enter');
  await expect.poll(receiver.heard).toEqual(['firing no-expiry lock:order:7', 'test test Lockwatch']);
  await expectAccessible(page);

  await page.goto(receiver.calls[0].body.url);
  await expect(panel(page)).toContainText('lock:order:7');
});

import type { Api } from '../support/api';
import type { TestClient } from '../support/zookeeper';
import type { Driver } from './drivers/driver';

/** One version of Curator, whose locks are under `/<version>`. Its scenes share a JVM and run at once. */
export interface Stage {
  version: string;
  driver(): Driver;
  client(): TestClient;
  scene(name: string, body: (api: Api) => Promise<void>): void;
}

export const by =
  (action: string, ...extra) =>
  async (driver: Driver, thread: string, path: string) =>
    (await driver.run(thread, action, path, ...extra)).value;
export const holderIds = (lock) => lock.holders.map(({ id }) => id);
export const sessionOf = (id: string) => id.split(':')[0];
export const outcomes = async (api: Api, lock) =>
  (await api.items(`/history?type=lock&subject=${lock.id}`)).map(({ outcome }) => outcome).reverse();

/** Takes places in one lock in turn, each once the one before is listed. */
export function lineUp(api: Api, driver: Driver, path: string) {
  let places = 0;
  return async (thread: string, action: string, ...extra) => {
    places += 1;
    const acquired = by(action, ...extra)(driver, thread, path);
    await api.lock(path, ({ holderCount, waiters }) => holderCount + waiters === places);
    return { acquired };
  };
}

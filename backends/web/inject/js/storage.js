// Copies an origin's localStorage, sessionStorage and IndexedDB to JSON and back.

import { BadRequest } from "./errors.js";
import { decode, encode } from "./stored_values.js";

/** @typedef {{name: string, value: string}} Item */
/** @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} IndexData */
/** @typedef {{key: unknown, value: unknown}} RecordData */
/**
 * @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: IndexData[], records: RecordData[]}}
 *   StoreData
 */
/** @typedef {{name: string, version: number, stores: StoreData[]}} DatabaseData */
/** @typedef {{localStorage?: Item[], sessionStorage?: Item[], databases?: DatabaseData[]}} OriginData */

// A database that is larger than this is a cache, and holds no sign-in.
const MAX_DATABASE_MIB = 8;

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Firefox shows an isolated world only part of a page's object. @type {(value: unknown) => unknown} */
const unwrapped = (value) => Reflect.get(Object(value), "wrappedJSObject") ?? value;

/** @type {(storage: Storage) => Item[]} */
const itemsOf = (storage) =>
  Array.from({ length: storage.length }, (_, i) => storage.key(i) ?? "")
    .sort()
    .map((name) => ({ name, value: storage.getItem(name) ?? "" }));

/** @type {(database: IDBDatabase, name: string, leftOut: Set<string>) => Promise<StoreData>} */
async function readStore(database, name, leftOut) {
  const store = database.transaction(name).objectStore(name);
  const indexes = [...store.indexNames]
    .map((index) => store.index(index))
    .map((index) => ({ name: index.name, keyPath: index.keyPath, unique: index.unique, multiEntry: index.multiEntry }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = [];
  for (const [i, key] of keys.entries()) {
    try {
      records.push({ key: await encode(unwrapped(key)), value: await encode(unwrapped(values[i])) });
    } catch (error) {
      const reason = error instanceof Error ? error.message : error;
      leftOut.add(`a record in the database "${database.name}" of ${location.origin}: ${reason}`);
    }
  }
  return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records };
}

/** @type {(name: string, leftOut: Set<string>) => Promise<DatabaseData[]>} */
async function readDatabase(name, leftOut) {
  const database = await resultOf(indexedDB.open(name));
  try {
    const stores = [];
    for (const store of database.objectStoreNames) stores.push(await readStore(database, store, leftOut));
    if (JSON.stringify(stores).length <= MAX_DATABASE_MIB << 20) return [{ name, version: database.version, stores }];
    leftOut.add(`the database "${name}" of ${location.origin}: it has over ${MAX_DATABASE_MIB} MiB`);
    return [];
  } finally {
    database.close();
  }
}

/** Returns the origin's storage as JSON, and what could not be copied. @param {boolean} withSession */
export async function readStorage(withSession) {
  if (globalThis.origin === "null") return { stored: "{}", leftOut: [] }; // a sandboxed page has no storage
  /** @type {Set<string>} */
  const leftOut = new Set();
  const databases = [];
  for (const { name } of await indexedDB.databases()) databases.push(...(await readDatabase(name ?? "", leftOut)));
  const session = withSession ? itemsOf(sessionStorage) : [];
  const stored = { origin: location.origin, localStorage: itemsOf(localStorage), sessionStorage: session, databases };
  return { stored: JSON.stringify(stored), leftOut: [...leftOut] };
}

/** @type {(database: IDBDatabase, stores: StoreData[]) => void} */
function createStores(database, stores) {
  for (const { name, keyPath, autoIncrement, indexes } of stores) {
    if (database.objectStoreNames.contains(name)) continue;
    const store = database.createObjectStore(name, { keyPath, autoIncrement });
    for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
  }
}

/** @type {(database: IDBDatabase, data: StoreData) => Promise<void>} */
async function writeStore(database, { name, records }) {
  // A transaction ends as soon as it is idle, so the values are made first.
  const decoded = await Promise.all(records.map(async ({ key, value }) => [await decode(key), await decode(value)]));
  const transaction = database.transaction(name, "readwrite");
  const store = transaction.objectStore(name);
  for (const [key, value] of decoded) store.put(value, store.keyPath === null ? /** @type {IDBValidKey} */ (key) : undefined);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {DatabaseData} data */
async function writeDatabase({ name, version, stores }) {
  const existing = (await indexedDB.databases()).find((info) => info.name === name);
  const opening = indexedDB.open(name, Math.max(version, existing?.version ?? 0));
  opening.onupgradeneeded = () => createStores(opening.result, stores);
  const database = await resultOf(opening);
  try {
    for (const store of stores) await writeStore(database, store);
  } finally {
    database.close();
  }
}

/** Adds what readStorage returned to the origin's storage. @param {string} stored */
export async function writeStorage(stored) {
  /** @type {OriginData} */
  const data = JSON.parse(stored);
  try {
    for (const { name, value } of data.localStorage ?? []) localStorage.setItem(name, value);
    for (const { name, value } of data.sessionStorage ?? []) sessionStorage.setItem(name, value);
    for (const database of data.databases ?? []) await writeDatabase(database);
  } catch (error) {
    // The error's message may quote a value.
    throw new BadRequest(`the browser refused what the state holds, with a ${error instanceof Error ? error.name : "failure"}`);
  }
}

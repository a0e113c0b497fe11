// Turns the values that IndexedDB holds into JSON and back. Any that JSON lacks becomes {$: kind, data}.

/** Firefox does not let an isolated world read a page's bytes, except through a blob. @param {ArrayBuffer | ArrayBufferView} bytes */
function toBase64(bytes) {
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([/** @type {BlobPart} */ (bytes)]));
  return new Promise((resolve) => (reader.onloadend = () => resolve(String(reader.result).split(",")[1] ?? "")));
}

/** @type {(text: string) => ArrayBuffer} */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;

/** @type {(value: unknown) => string} */
const kindOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/** Returns a value's kind, and the simpler value that stands for it. @type {(value: unknown) => Promise<[string, unknown]>} */
async function simplify(value) {
  if (value === undefined) return ["undefined", null];
  if (typeof value === "number" || typeof value === "bigint") return [typeof value, String(value)];
  // In Firefox, these kinds belong to the page's world, where instanceof does not recognise them.
  const kind = kindOf(value);
  if (kind === "Date") return [kind, /** @type {Date} */ (value).getTime()];
  if (kind === "RegExp") return [kind, [/** @type {RegExp} */ (value).source, /** @type {RegExp} */ (value).flags]];
  if (kind === "Map" || kind === "Set") return [kind, [.../** @type {Iterable<unknown>} */ (value)]];
  if (kind === "ArrayBuffer") return [kind, await toBase64(/** @type {ArrayBuffer} */ (value))];
  if (ArrayBuffer.isView(value)) return ["view", [kind, await toBase64(value)]];
  const file = /** @type {File} */ (value);
  if (kind === "File") return [kind, [await file.arrayBuffer(), file.name, { type: file.type, lastModified: file.lastModified }]];
  if (kind === "Blob") return [kind, [await file.arrayBuffer(), { type: file.type }]];
  if (kind === "Object") return [kind, Object.entries(/** @type {object} */ (value))];
  if (kind !== "CryptoKey") throw new Error(`a ${kind} cannot be copied`);
  const key = /** @type {CryptoKey} */ (value);
  if (!key.extractable) throw new Error("it has a CryptoKey that is not extractable");
  return ["CryptoKey", [await crypto.subtle.exportKey("jwk", key), key.algorithm, key.usages]];
}

/** The opposite of simplify, by kind. */
const makers = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  /** @param {number} time */
  Date: (time) => new Date(time),
  /** @param {[string, string]} parts */
  RegExp: ([source, flags]) => new RegExp(source, flags),
  /** @param {[unknown, unknown][]} entries */
  Map: (entries) => new Map(entries),
  /** @param {unknown[]} items */
  Set: (items) => new Set(items),
  ArrayBuffer: fromBase64,
  /** @param {[string, string]} parts */
  view: ([kind, bytes]) => (/^(\w+Array|DataView)$/.test(kind) ? new (Reflect.get(globalThis, kind))(fromBase64(bytes)) : null),
  /** @param {[ArrayBuffer, string, FilePropertyBag]} parts */
  File: ([bytes, name, options]) => new File([bytes], name, options),
  /** @param {[ArrayBuffer, BlobPropertyBag]} parts */
  Blob: ([bytes, options]) => new Blob([bytes], options),
  Object: Object.fromEntries,
  /** @param {[JsonWebKey, Algorithm, KeyUsage[]]} parts */
  CryptoKey: ([key, algorithm, usages]) => crypto.subtle.importKey("jwk", key, algorithm, true, usages),
};

/** @type {(value: object, change: (item: unknown) => Promise<unknown>) => Promise<unknown>} */
async function mapItems(value, change) {
  if (Array.isArray(value)) return Promise.all(Array.from(value, (item) => change(item)));
  return Object.fromEntries(await Promise.all(Object.entries(value).map(async ([name, item]) => [name, await change(item)])));
}

/** @type {(value: unknown, ancestors?: unknown[]) => Promise<unknown>} */
export async function encode(value, ancestors = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (ancestors.includes(value)) throw new Error("it contains itself");
  /** @param {unknown} item */
  const encodeItem = (item) => encode(item, typeof value === "object" ? [...ancestors, value] : ancestors);
  const isPlain = kindOf(value) === "Object" && !Object.hasOwn(Object(value), "$");
  if (Array.isArray(value) || isPlain) return mapItems(Object(value), encodeItem);
  const [kind, data] = await simplify(value);
  return { $: kind, data: await encodeItem(data) };
}

/** @type {(value: unknown) => Promise<unknown>} */
export async function decode(value) {
  if (value === null || typeof value !== "object") return value;
  if (!("$" in value && "data" in value)) return mapItems(value, decode);
  return Reflect.get(makers, String(value.$))(await decode(value.data));
}

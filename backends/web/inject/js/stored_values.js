// Turns the values that IndexedDB holds into JSON and back. Any that JSON lacks becomes {$: kind, data}.

/** @type {(buffer: ArrayBufferLike, offset?: number, length?: number) => string} */
const toBase64 = (buffer, offset, length) =>
  btoa(Array.from(new Uint8Array(buffer, offset, length), (byte) => String.fromCharCode(byte)).join(""));

/** @type {(text: string) => ArrayBuffer} */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;

/** @type {(value: unknown) => string} */
const kindOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/** Returns a value's kind, and the simpler value that stands for it. @type {(value: unknown) => Promise<[string, unknown]>} */
async function simplify(value) {
  if (value === undefined) return ["undefined", null];
  if (typeof value === "number" || typeof value === "bigint") return [typeof value, String(value)];
  if (value instanceof Date) return ["Date", value.getTime()];
  if (value instanceof RegExp) return ["RegExp", [value.source, value.flags]];
  if (value instanceof Map || value instanceof Set) return [kindOf(value), [...value]];
  if (value instanceof ArrayBuffer) return ["ArrayBuffer", toBase64(value)];
  if (ArrayBuffer.isView(value)) return ["view", [kindOf(value), toBase64(value.buffer, value.byteOffset, value.byteLength)]];
  if (value instanceof File) {
    return ["File", [await value.arrayBuffer(), value.name, { type: value.type, lastModified: value.lastModified }]];
  }
  if (value instanceof Blob) return ["Blob", [await value.arrayBuffer(), { type: value.type }]];
  if (kindOf(value) === "Object") return ["Object", Object.entries(/** @type {object} */ (value))];
  if (kindOf(value) !== "CryptoKey") throw new Error(`a ${kindOf(value)} cannot be copied`);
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

// The options of a page that a browser does not keep in force everywhere. This script runs in the page's own world.
//
// A browser has one default locale for a process, and loses it when a pop-up moves to another. It gives a frame from another
// site the pixel ratio of the real screen.

const options = { locale: "", pixelRatio: 0 };

/**
 * Makes a function or a constructor use the locale when its argument at an index is undefined.
 * @param {object | undefined} owner
 * @param {string} name
 * @param {number} index
 */
function defaultLocale(owner, name, index) {
  const real = owner && Object.getOwnPropertyDescriptor(owner, name)?.value;
  if (!owner || typeof real !== "function") return;
  const filled = (/** @type {unknown[]} */ args) => {
    if (args[index] === undefined && options.locale) args[index] = options.locale;
    return args;
  };
  const replacement = new Proxy(real, {
    apply: (_, receiver, args) => Reflect.apply(real, receiver, filled(args)),
    construct: (_, args, subclass) => Reflect.construct(real, filled(args), subclass),
  });
  Reflect.set(owner, name, replacement);
  if (real.prototype) real.prototype.constructor = replacement;
}

for (const name of Object.getOwnPropertyNames(Intl)) {
  if (Reflect.get(Intl, name).supportedLocalesOf) defaultLocale(Intl, name, 0);
}
const temporal = Reflect.get(globalThis, "Temporal") ?? {};
for (const type of [Number, BigInt, Date, ...Object.getOwnPropertyNames(temporal).map((name) => temporal[name])]) {
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) defaultLocale(type.prototype, name, 0);
}
defaultLocale(String.prototype, "toLocaleLowerCase", 0);
defaultLocale(String.prototype, "toLocaleUpperCase", 0);
defaultLocale(String.prototype, "localeCompare", 1);

const realRatio = Object.getOwnPropertyDescriptor(window, "devicePixelRatio")?.get;
Object.defineProperty(window, "devicePixelRatio", { get: () => options.pixelRatio || realRatio?.call(window) });

Object.defineProperty(globalThis, Symbol.for("kasmstar.options"), { value: options });

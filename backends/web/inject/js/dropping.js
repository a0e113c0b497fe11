// Ending an HTML drag in a browser that sends every event of it but drop and dragend.

/** @typedef {{items: [string, string][], effectAllowed: DataTransfer["effectAllowed"]}} Cargo */

/** @type {{event: DragEvent, source: EventTarget, cargo: Cargo} | null} */
let start = null;
/** @type {{event: DragEvent, target: EventTarget, dropEffect: string} | null} */
let over = null;
/** @type {AbortController | null} */
let watching = null;

/** Calls back after each of the page's listeners along an event's path, since any of them may stop it. @type {(event: Event, callback: () => void) => void} */
function afterListeners(event, callback) {
  callback();
  for (const node of event.composedPath()) node.addEventListener(event.type, (later) => later === event && callback(), { once: true });
}

/** @param {DataTransfer} data @returns {Cargo} */
function cargoOf(data) {
  const types = [...data.types].filter((type) => type !== "Files");
  return { items: types.map((type) => [type, data.getData(type)]), effectAllowed: data.effectAllowed };
}

/** @param {DragEvent} event */
function follow(event) {
  const { dataTransfer: data, isTrusted, type } = event;
  const [target] = event.composedPath();
  if (!isTrusted || !data) return;
  if (type === "dragstart") afterListeners(event, () => (start = { event, source: target, cargo: cargoOf(data) }));
  else if (type === "dragover") afterListeners(event, () => (over = { event, target, dropEffect: data.dropEffect }));
  else if (type === "dragend") start = null;
  else if (over?.target === target) over = null;
}

/** @type {(type: string, target: EventTarget, like: DragEvent, cargo: Cargo, dropEffect: string) => void} */
function dispatch(type, target, like, cargo, dropEffect) {
  const { clientX, clientY, screenX, screenY, ctrlKey, shiftKey, altKey, metaKey } = like;
  const event = new DragEvent(type, {
    clientX, clientY, screenX, screenY, ctrlKey, shiftKey, altKey, metaKey,
    dataTransfer: new DataTransfer(), bubbles: true, cancelable: type === "drop", composed: true, view: window,
  });
  const data = /** @type {DataTransfer} */ (event.dataTransfer);
  for (const [format, text] of cargo.items) data.setData(format, text);
  Object.assign(data, { effectAllowed: cargo.effectAllowed, dropEffect });
  target.dispatchEvent(event);
}

export const dropRequests = {
  watchDrop() {
    watching?.abort();
    watching = new AbortController();
    start = over = null;
    for (const type of /** @type {const} */ (["dragstart", "dragover", "dragleave", "dragend"])) {
      addEventListener(type, follow, { capture: true, signal: watching.signal });
    }
  },
  /** What is being dragged out of this document, or null if no HTML drag has begun. */
  dragCargo: () => (start && !start.event.defaultPrevented ? start.cargo : null),
  /** Drops on the element that accepted the last dragover, and returns the drop's effect. @param {Cargo} cargo */
  drop(cargo) {
    if (!over) return "none";
    const { event, target, dropEffect } = over;
    const allows = ["all", "uninitialized"].includes(cargo.effectAllowed) || cargo.effectAllowed.toLowerCase().includes(dropEffect);
    const accepts = event.defaultPrevented && dropEffect !== "none" && allows;
    dispatch(accepts ? "drop" : "dragleave", target, event, cargo, dropEffect);
    return accepts ? dropEffect : "none";
  },
  /** Stops watching, and tells the source of a drag that it has ended. @param {string} dropEffect */
  endDrop(dropEffect) {
    watching?.abort();
    if (start && !start.event.defaultPrevented) dispatch("dragend", start.source, (over ?? start).event, start.cargo, dropEffect);
    start = over = null;
  },
};

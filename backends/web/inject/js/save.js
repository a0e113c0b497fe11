// Downloads of files that no response of the network holds.

/** Downloads an address, by default that of the file which the document shows. @param {string} address */
export function saveDocument(address = location.href) {
  const link = /** @type {HTMLAnchorElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "a"));
  link.href = address;
  link.download = "";
  link.click();
}

// Firefox follows the navigate event of a download with one that is not marked as a download.
let downloading = "";

/** @param {Event} event */
function saveBlob(event) {
  const { destination, downloadRequest } = /** @type {Event & {destination: {url: string}, downloadRequest: string | null}} */ (event);
  if (downloadRequest !== null) downloading = destination.url;
  if (destination.url === downloading || !destination.url.startsWith("blob:")) return;
  event.preventDefault();
  saveDocument(destination.url);
}

/** Turns a navigation to a blob into a download. Afterwards is too late, since a blob ends with its document. @param {boolean} on */
export function saveBlobs(on) {
  /** @type {EventTarget} */
  const navigation = Reflect.get(globalThis, "navigation");
  downloading = "";
  if (on) navigation.addEventListener("navigate", saveBlob);
  else navigation.removeEventListener("navigate", saveBlob);
}

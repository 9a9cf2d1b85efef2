// All that decides what is shown is in the address, after its "#", so that it can be shared.

/** @typedef {{view: string, node: string, query: URLSearchParams}} Address */

/** @returns {Address} */
export function address() {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const [view = "", node = ""] = path.split("/");
  return { view, node, query: new URLSearchParams(query) };
}

/** @param {string} name */
export function nodeLink(name) {
  return `#/nodes/${encodeURIComponent(name)}`;
}

/** @param {string} id */
export function jobLink(id) {
  return `#/job?${new URLSearchParams({ id })}`;
}

/** @param {Record<string, string>} filters an empty one is left out */
export function fleetLink(filters) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return query ? `#/?${query}` : "#/";
}

/** A sign-in link carries the token. It is taken out at once, so that it is neither shared nor kept in the history. */
export function takeToken() {
  const token = /^#token=([0-9a-f]{64})$/.exec(location.hash)?.[1];
  if (location.hash.startsWith("#token=")) {
    history.replaceState(null, "", "#/");
  }
  return token;
}

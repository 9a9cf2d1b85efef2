// Calls to the collector, and the token that they carry.
const KEY = "rackmedic.token";
const DEADLINE_MS = 10_000;

/** An answer from the collector that is not a success. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** What to tell the reader about a call that has failed. @param {unknown} error */
export function problemOf(error) {
  return error instanceof Refusal ? error.message : "The collector does not answer.";
}

/** All tabs share it, so it can change at any moment. */
export function token() {
  return localStorage.getItem(KEY);
}

/** @param {string | null} value */
export function setToken(value) {
  if (value === null) {
    localStorage.removeItem(KEY);
  } else {
    localStorage.setItem(KEY, value);
  }
}

/**
 * A node's text must not be able to reorder or hide what stands beside it.
 * @param {string} _key @param {unknown} value
 */
function printable(_key, value) {
  return typeof value === "string" ? value.replace(/[^\P{Cc}\n\t]|\p{Cf}/gu, "\ufffd") : value;
}

/**
 * A GET, or with a body a POST.
 * @template T
 * @param {string} path @param {object} [body]
 * @param {{key?: string, deadline?: number}} [options] a job's key stands in for the token
 * @returns {Promise<T>}
 */
export async function call(path, body, { key, deadline } = {}) {
  const response = await fetch(`api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${key || token()}`, "Content-Type": "application/json" },
    body: body ? JSON.stringify(body) : null,
    signal: AbortSignal.timeout(deadline ?? (body ? 3 * DEADLINE_MS : DEADLINE_MS)),
  });
  const answer = JSON.parse(await response.text(), printable);
  if (!response.ok) {
    throw new Refusal(response.status, answer.error);
  }
  return answer;
}

// What the page knows, and the loop that keeps it up to date.
/** @import { Explanation, HistoryPage, Measurements, NodeView, Overview, Tile } from "#api" */
import { address } from "./address.js";
import { call, problemOf, Refusal, setToken, token } from "./api.js";

const BETWEEN_LOOKS_MS = 1500;
const BETWEEN_MEASUREMENTS_MS = 6000;
const SLOW_ANSWER_MS = 25_000;
export const HISTORY_STEP = 100;
const byName = new Intl.Collator("en", { numeric: true });

/** @typedef {{node: NodeView, story: Explanation, history: HistoryPage, measured: Measurements, measuredAt: number}} Detail */

/** @typedef {{value?: any, problem?: string, askedAt: number, pending: boolean}} Answer */

/** All that belongs to one sign-in, and ends with it. */
function blank() {
  return {
    token: token(),
    overview: /** @type {Overview | null} */ (null),
    /** In the order of their names. */
    tiles: /** @type {Map<string, Tile>} */ (new Map()),
    /** The node that is being shown. */
    detail: /** @type {Detail | null} */ (null),
    historyLimit: HISTORY_STEP,
    /** The job that is being shown. */
    job: /** @type {import("./job.js").Look | null} */ (null),
    /** What the view that is shown has asked for, by its path. */
    answers: /** @type {Map<string, Answer>} */ (new Map()),
    /** Whether the last look failed, so that what is shown may be out of date. */
    lost: false,
    heardAt: 0,
    signInProblem: "",
    dialog: /** @type {import("./dialog.js").Dialog | null} */ (null),
    notice: "",
  };
}

export const state = blank();

let redraw = () => {};
let timer = 0;
let looking = false;
let again = false;

/** @param {() => void} draw */
export function follow(draw) {
  redraw = draw;
  document.addEventListener("visibilitychange", refresh);
  addEventListener("storage", () => followToken() && refresh());
  refresh();
}

export function changed() {
  redraw();
}

/** On the collector's clock, which the reader's may differ from. */
export function now() {
  return state.overview ? Date.parse(state.overview.now) + performance.now() - state.heardAt : Date.now();
}

/**
 * The last answer at a path. It is asked for again once it is that old, and only while a view keeps wanting it.
 * @param {string} path @param {number} [lastsMs]
 */
export function answerAt(path, lastsMs = BETWEEN_LOOKS_MS) {
  const answer = state.answers.get(path) ?? { askedAt: -Infinity, pending: false };
  state.answers.set(path, answer);
  if (!answer.pending && performance.now() - answer.askedAt >= lastsMs) {
    answer.pending = true;
    call(path, undefined, { deadline: SLOW_ANSWER_MS })
      .then((value) => Object.assign(answer, { value, problem: undefined }))
      .catch((error) => {
        answer.problem = problemOf(error);
      })
      .then(() => {
        Object.assign(answer, { askedAt: performance.now(), pending: false });
        redraw();
      });
  }
  return answer;
}

export function mayAct() {
  return state.overview?.caller.role === "admin";
}

/** @param {string} value */
export function signIn(value) {
  setToken(value);
  followToken();
  refresh();
}

/** @param {string} problem */
export function signOut(problem) {
  setToken(null);
  Object.assign(state, blank(), { signInProblem: problem });
  redraw();
}

/** Starts afresh if the token has changed, here or in another tab. Returns whether it has. */
function followToken() {
  if (state.token === token()) {
    return false;
  }
  Object.assign(state, blank(), { signInProblem: token() ? "" : "You were signed out in another tab." });
  redraw();
  return true;
}

/** Looks now, or as soon as the look in flight has ended. */
export async function refresh() {
  followToken();
  again = looking;
  const used = state.token;
  if (looking || !used) {
    return;
  }
  looking = true;
  clearTimeout(timer);
  // An answer to a token that is no longer in use says nothing about the present one.
  const isCurrent = () => !followToken() && state.token === used;
  try {
    await look(isCurrent);
    state.lost = false;
  } catch (error) {
    if (!isCurrent()) {
      again = true;
    } else if (error instanceof Refusal && (error.status === 401 || error.status === 403)) {
      signOut(state.overview ? "Your token is no longer valid." : "That token is not a valid admin or viewer token.");
    } else {
      state.lost = true;
    }
  }
  looking = false;
  timer = setTimeout(refresh, again ? 0 : BETWEEN_LOOKS_MS * (document.hidden ? 10 : 1));
  redraw();
}

/** @param {() => boolean} isCurrent */
async function look(isCurrent) {
  /** @type {Overview} */
  const overview = await call(`overview?since=${state.overview?.cursor ?? ""}`);
  if (!isCurrent()) {
    return;
  }
  const known = overview.whole ? new Map() : state.tiles;
  const size = known.size;
  for (const tile of overview.nodes) {
    known.set(tile.name, tile);
  }
  state.tiles = known.size === size ? known : new Map([...known].sort(([a], [b]) => byName.compare(a, b)));
  state.overview = overview;
  state.heardAt = performance.now();
  const { view, node } = address();
  const detail = view === "nodes" && state.tiles.has(node) ? await lookAt(node) : null;
  state.detail = isCurrent() ? detail : null;
}

/** @param {string} name @returns {Promise<Detail>} */
async function lookAt(name) {
  const before = state.detail?.node.name === name ? state.detail : null;
  state.historyLimit = before ? state.historyLimit : HISTORY_STEP;
  const kept = before && performance.now() - before.measuredAt < BETWEEN_MEASUREMENTS_MS ? before : null;
  /** @type {[NodeView, Explanation, HistoryPage, Measurements]} */
  const [node, story, history, measured] = await Promise.all([
    call(`nodes/${name}`),
    call(`nodes/${name}/explanation`),
    call(`nodes/${name}/history?limit=${state.historyLimit}`),
    kept?.measured ?? call(`nodes/${name}/measurements`),
  ]);
  return { node, story, history, measured, measuredAt: kept?.measuredAt ?? performance.now() };
}

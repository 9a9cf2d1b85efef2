// A node's history: at a glance along time, and entry by entry.
/** @import { HistoryEntry, HistoryPage, Step } from "#api" */
import { jobLink } from "./address.js";
import { h } from "./preact.js";
import { HISTORY_STEP, now, refresh, state } from "./store.js";
import { card, icon } from "./widgets.js";
import { clock, label } from "./words.js";

const MOST_ENTRIES = 1000;

/** @type {Record<string, (entry: HistoryEntry) => unknown>} */
const LANES = {
  Flaps: (entry) => entry.type === "flapped",
  Faults: (entry) => entry.type === "finding-raised" && entry.finding?.severity !== "info",
  Repairs: (entry) => entry.type === "repair-ended" || entry.type === "repair-ordered",
  Tests: (entry) => entry.test,
};

/** @type {Record<string, string>} */
const SHAPES = {
  flapped: "degraded",
  "finding-cleared": "healthy",
  returned: "healthy",
  "repair-ordered": "healing",
  probation: "healing",
  draining: "draining",
  quarantined: "quarantined",
  held: "held",
  away: "away",
  "incident-joined": "incident",
  "incident-over": "healthy",
  approved: "person",
  rejected: "person",
  ordered: "person",
  accepted: "person",
  acknowledged: "person",
  released: "person",
  repaired: "healthy",
  passed: "healthy",
  failed: "failed",
  doubtful: "degraded",
  interrupted: "degraded",
  refused: "degraded",
  unverified: "unknown",
  unknown: "unknown",
};

/** @param {HistoryEntry} entry */
function shapeOf(entry) {
  return entry.type === "finding-raised" && entry.finding
    ? entry.finding.severity
    : (SHAPES[entry.repair?.outcome ?? entry.test?.verdict ?? entry.type] ?? "info");
}

/**
 * Of marks that would cover each other, only the one that matters most.
 * @param {HistoryEntry[]} entries @param {(entry: HistoryEntry) => number} place in percent
 */
function apart(entries, place) {
  const weight = (/** @type {HistoryEntry} */ entry) => ["healthy", "degraded", "failed"].indexOf(shapeOf(entry));
  /** @type {HistoryEntry[]} */
  const kept = [];
  for (const entry of entries.toSorted((a, b) => weight(b) - weight(a))) {
    if (kept.every((other) => Math.abs(place(other) - place(entry)) > 1.6)) {
      kept.push(entry);
    }
  }
  return kept;
}

/** @param {HistoryEntry[]} entries */
function lanes(entries) {
  const end = now();
  const start = Math.min(end - 60_000, ...entries.map((entry) => Date.parse(entry.at)));
  const place = (/** @type {HistoryEntry} */ entry) => (100 * (Date.parse(entry.at) - start)) / (end - start);
  return h(
    "div",
    { class: "lanes", role: "img", "aria-label": "The entries below, along time" },
    Object.entries(LANES).map(([name, belongs]) =>
      h(
        "div",
        { class: "lane" },
        h("span", { class: "muted" }, name),
        h(
          "div",
          null,
          apart(entries.filter(belongs), place).map((entry) =>
            h(
              "span",
              {
                class: "disc",
                "data-tone": shapeOf(entry),
                title: `${clock(entry.at)} ${entry.summary}`,
                style: { left: `${place(entry)}%` },
              },
              icon(shapeOf(entry)),
            ),
          ),
        ),
      ),
    ),
    h(
      "div",
      { class: "axis muted" },
      h("span", null, clock(start)),
      h("span", null, clock((start + end) / 2)),
      h("span", null, "now"),
    ),
  );
}

/** @param {Step} step */
function transcript(step) {
  const ending =
    step.exitCode === 0 ? "" : step.exitCode === undefined ? " (did not finish)" : ` (exit ${step.exitCode})`;
  return `$ ${step.command}${ending}\n${step.output}`.trimEnd();
}

/** A sweep of eight ports is one line, unless something failed. @param {HistoryEntry[]} entries */
function folded(entries) {
  /** @type {HistoryEntry[][]} */
  const groups = [];
  for (const entry of entries.filter((each) => each.type !== "test-started")) {
    const last = groups.at(-1);
    if (
      entry.test?.verdict === "passed" &&
      last?.[0]?.test?.verdict === "passed" &&
      last[0].test.test === entry.test.test
    ) {
      last.push(entry);
    } else {
      groups.push([entry]);
    }
  }
  return groups;
}

/** @param {HistoryEntry[]} group */
function line(group) {
  const [entry] = group;
  if (!entry) {
    return null;
  }
  const more = group.length > 1 ? group.map((each) => each.summary) : (entry.repair?.steps.map(transcript) ?? []);
  return h(
    "li",
    { key: `${entry.at} ${entry.type} ${entry.summary}` },
    h("time", { class: "muted", dateTime: entry.at }, clock(entry.at)),
    h("span", { class: "disc", "data-tone": shapeOf(entry) }, icon(shapeOf(entry))),
    h("b", null, label(entry.type)),
    h(
      "div",
      null,
      group.length > 1 ? `${group.length} ${entry.test?.test} tests passed` : entry.summary,
      entry.jobs.length > 0 &&
        h(
          "span",
          { class: "muted" },
          " Jobs: ",
          entry.jobs.map((id, at) => [at > 0 && ", ", h("a", { href: jobLink(id) }, id)]),
        ),
      more.length > 0 &&
        h(
          "details",
          null,
          h("summary", null, group.length > 1 ? "Results" : "Commands"),
          h("pre", null, more.join("\n")),
        ),
    ),
  );
}

function older() {
  state.historyLimit = Math.min(MOST_ENTRIES, state.historyLimit + 3 * HISTORY_STEP);
  refresh();
}

/** @param {HistoryPage} page */
export function timeline({ history, next }) {
  return card(
    "Timeline",
    "Newest first",
    lanes(history),
    h("ol", { class: "entries" }, folded(history).map(line)),
    next !== undefined &&
      h(
        "footer",
        null,
        history.length < MOST_ENTRIES
          ? h("button", { type: "button", class: "button", onClick: older }, "Show older")
          : h("span", { class: "muted" }, "Older entries are in the API."),
      ),
  );
}

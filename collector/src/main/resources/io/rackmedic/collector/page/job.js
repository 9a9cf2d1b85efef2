// Whether a node is why a job died, hangs or is slow. Its owner can open it with a key, and no account.
/** @import { JobReport, JobReportLink, JobRun } from "#api" */
import { jobLink } from "./address.js";
import { call, problemOf } from "./api.js";
import { h } from "./preact.js";
import { changed, state } from "./store.js";
import { badge, card, empty, heading, nodeName, table } from "./widgets.js";
import { clock, count, label } from "./words.js";

const WATCH_SECONDS = 20;
const DEADLINE_MS = 90_000;
const MOST_ROWS = 200;

/** @type {Record<string, [string, string]>} the shape and the words of each */
const VERDICTS = {
  "hardware-fault": ["failed", "Hardware fault"],
  "hardware-suspected": ["degraded", "Hardware suspected"],
  hung: ["degraded", "Hung"],
  unknown: ["unknown", "Unknown"],
  "no-sign": ["healthy", "No sign of a hardware fault"],
};

/** @type {Record<string, string>} */
const CONFIDENCES = { likely: "failed", possible: "degraded", hint: "info" };

/** @typedef {{id: string, key: string, report?: JobReport, watching?: boolean, problem?: string, link?: JobReportLink}} Look */

/** What needs no watching is shown first. @param {Look} look */
async function load(look) {
  const ask = (/** @type {number} */ seconds) =>
    call(`job?id=${encodeURIComponent(look.id)}&watch=${seconds}s`, undefined, {
      key: look.key,
      deadline: DEADLINE_MS,
    });
  try {
    /** @type {JobReport} */
    const first = await ask(0);
    look.report = first;
    look.watching = first.runs.some((run) => run.state === "running");
    changed();
    look.report = look.watching ? await ask(WATCH_SECONDS) : first;
  } catch (error) {
    look.problem = problemOf(error);
  }
  look.watching = false;
  changed();
}

/** @param {Look} look */
async function share(look) {
  try {
    look.link = await call(`job/link?id=${encodeURIComponent(look.id)}`);
  } catch (error) {
    look.problem = problemOf(error);
  }
  changed();
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  state.job = null;
  location.hash = jobLink(String(new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)).get("id")).trim());
  changed();
}

/** @param {string} id */
function form(id) {
  return h(
    "form",
    { key: id, class: "actions look-up", onSubmit: submit },
    h("input", { name: "id", defaultValue: id, required: true, "aria-label": "Job", placeholder: "81542 or team/pod" }),
    h("button", { class: "button primary" }, "Look up"),
  );
}

/** @param {Look} look */
function sharing(look) {
  const { link } = look;
  return link
    ? h(
        "label",
        { class: "shared" },
        `Anyone with this address can see this job, and nothing else, until ${clock(link.until)}.`,
        h("input", {
          readOnly: true,
          value: new URL(`.${link.path}`, location.href).href,
          onFocus: (/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.currentTarget).select(),
        }),
      )
    : h("button", { type: "button", class: "button", onClick: () => share(look) }, "Make an address for its owner");
}

/** @param {Look} look @param {JobReport} report */
function verdict(look, report) {
  const [shape, words] = VERDICTS[report.verdict] ?? ["unknown", label(report.verdict)];
  return card(
    "Verdict",
    badge(shape, words),
    h(
      "div",
      { class: "padded verdict" },
      h("p", null, h("b", null, report.summary)),
      look.watching
        ? h("p", { class: "muted", role: "status" }, `Watching it for ${WATCH_SECONDS} s, to see whether it hangs…`)
        : report.notes.map((note) => h("p", { class: "muted" }, note)),
      !look.key && sharing(look),
    ),
  );
}

/** @param {JobRun} run */
function runCells(run) {
  return [
    run.id,
    run.user,
    h("code", null, run.nodes),
    clock(run.startedAt),
    run.endedAt ? clock(run.endedAt) : "–",
    label(run.state),
  ];
}

/** @param {Look} look @param {JobReport} report */
function details(look, { suspects, events, runs }) {
  const node = (/** @type {string} */ name) => (look.key ? h("span", { class: "name" }, name) : nodeName(name));
  /** @type {(rows: import("./preact.js").ComponentChildren[][]) => Parameters<typeof table>[2]} */
  const keyed = (rows) => rows.slice(0, MOST_ROWS).map((cells, at) => ({ key: String(at), cells }));
  return [
    suspects.length > 0 &&
      card(
        "Suspects",
        "The most likely first",
        table(
          "Suspected nodes",
          ["Node", "Confidence", "Evidence"],
          keyed(
            suspects.map((each) => [
              node(each.node),
              badge(CONFIDENCES[each.confidence] ?? "info", label(each.confidence)),
              each.evidence.join(" "),
            ]),
          ),
        ),
      ),
    events.length > 0 &&
      card(
        "On its nodes while it ran",
        events.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${events.length}` : count(events.length, "event"),
        table(
          "Events",
          ["Node", "From", "Until", "Severity", "What"],
          keyed(
            events.map((each) => [
              node(each.node),
              each.from ? clock(each.from) : "Earlier",
              each.until === undefined ? "Still open" : each.until === each.from ? "–" : clock(each.until),
              badge(each.severity),
              each.text,
            ]),
          ),
        ),
      ),
    card(
      "Runs",
      null,
      table("Times and nodes", ["Job", "User", "Nodes", "Started", "Ended", "State"], keyed(runs.map(runCells))),
    ),
  ];
}

/** @param {URLSearchParams} query */
export function jobView(query) {
  const [id, key] = [query.get("id") ?? "", query.get("key") ?? ""];
  if (state.job?.id !== id || state.job.key !== key) {
    state.job = { id, key };
    if (id) {
      load(state.job);
    }
  }
  const look = state.job;
  return [
    heading(id ? `Job ${id}` : "Jobs", "Whether a node is why a job died, hangs or is slow.", !key && form(id)),
    look.problem && empty("unknown", "No answer", look.problem),
    look.report
      ? [verdict(look, look.report), details(look, look.report)]
      : !look.problem &&
        empty(
          "search",
          id ? "Looking…" : "Look up a job",
          id ? "" : "Give a Slurm job's id, or a pod as NAMESPACE/NAME.",
        ),
  ];
}

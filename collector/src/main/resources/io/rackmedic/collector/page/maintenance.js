// Planned work: rollouts, and the nodes that wait for parts.
/** @import { Rollout, RolloutCounts, RolloutPage, RolloutSummary } from "#api" */
/** @import { Question } from "./dialog.js" */
import { button, drain } from "./actions.js";
import { waitingCard } from "./parts.js";
import { h } from "./preact.js";
import { answerAt } from "./store.js";
import { badge, card, empty, facts, heading, nodeName, sentence, table } from "./widgets.js";
import { capital, clock, count, label } from "./words.js";

const MOST_ROWS = 200;

/** @type {Record<string, string>} the shape of each state and status, the most urgent status first */
const SHAPES = {
  failed: "failed",
  upgrading: "healing",
  draining: "draining",
  "left-out": "degraded",
  waiting: "silent",
  done: "healthy",
  running: "healing",
  paused: "held",
  halted: "failed",
  cancelled: "away",
  finished: "healthy",
};

/** @param {string} word */
function mark(word) {
  return badge(SHAPES[word] ?? "info", label(word));
}

/** @param {RolloutCounts} counts */
function progress({ done, failed, upgrading, draining, waiting, leftOut }) {
  const shares = Object.entries({ done, failed, upgrading, draining, "left-out": leftOut, waiting }).filter(
    ([, nodes]) => nodes,
  );
  return h(
    "div",
    { class: "progress" },
    h(
      "div",
      { class: "shares", "aria-hidden": true },
      shares.map(([word, nodes]) => h("span", { key: word, "data-tone": SHAPES[word], style: { flexGrow: nodes } })),
    ),
    shares.map(([word, nodes]) => `${nodes} ${word.replace("-", " ")}`).join(", "),
  );
}

/** @param {Rollout} plan @returns {Question} */
function confirmation({ summary, request, members }) {
  const busy = members.filter((member) => member.detail);
  return {
    title: `Start the rollout on ${count(members.length, "node")}?`,
    text: [
      facts([
        ["Nodes", summary.nodes],
        ["Each node", capital(summary.steps)],
        ["Pace", capital(summary.pace)],
      ]),
      summary.note && h("p", null, `For now, ${summary.note}.`),
      busy.length > 0 &&
        h(
          "p",
          null,
          `${count(busy.length, "node")} cannot begin at once, such as ${busy[0]?.node}: ${busy[0]?.detail}.`,
        ),
    ],
    verb: "Start",
    path: "rollouts",
    body: { ...request, dryRun: false },
    done: "The rollout has begun.",
    grave: true,
  };
}

function newRollout() {
  return button("New rollout", "primary", {
    title: "Plan a rollout",
    text: "A few nodes at a time are drained, upgraded, tested and returned. You see the plan before anything starts.",
    verb: "Show the plan",
    fields: [
      { name: "nodes", label: "Nodes", hint: "gpu[001-256]" },
      { name: "script", label: "Script", hint: "Its name in /etc/rackmedic/scripts", optional: true },
      { name: "reboot", label: "Reboot each node", kind: "switch" },
      {
        name: "profile",
        label: "Profile to meet afterwards",
        hint: 'gpu: {driver: ">= 570"}',
        optional: true,
        kind: "lines",
      },
      { name: "atOnce", label: "Nodes at once", value: "4" },
      { name: "window", label: "Window, in your time zone", hint: "Mon-Fri 22:00-06:00", optional: true },
    ],
    path: "rollouts",
    body: { dryRun: true, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone },
    read: ({ reboot, atOnce, ...texts }) => ({
      ...Object.fromEntries(Object.entries(texts).filter(([, text]) => text.trim())),
      reboot: Boolean(reboot),
      atOnce: Number(atOnce) || 0,
    }),
    next: confirmation,
    done: "",
  });
}

/** @param {RolloutSummary} rollout */
function controls({ id, state, endedAt }) {
  const stops =
    "No further node begins. Nodes that still wait for their jobs go back into service, and the others are finished.";
  /** @param {string} verb @param {string} look @param {string} text */
  const change = (verb, look, text) =>
    button(verb, look, {
      title: `${verb} rollout ${id}?`,
      text,
      verb: `${verb} the rollout`,
      path: `rollouts/${id}`,
      body: { verb: verb.toLowerCase() },
      done: (/** @type {Rollout} */ answer) => `The rollout is ${answer.summary.state}.`,
    });
  return h(
    "div",
    { class: "actions" },
    state === "running" && change("Pause", "", stops),
    (state === "paused" || state === "halted") &&
      change(
        "Resume",
        "primary",
        state === "halted"
          ? "A node that has failed is tried again once it is back in service."
          : "Further nodes begin.",
      ),
    !endedAt && state !== "cancelled" && change("Cancel", "", `${stops} Nothing is undone.`),
  );
}

/** @param {RolloutSummary} rollout */
function rolloutRow(rollout) {
  return {
    key: rollout.id,
    cells: [
      h("a", { class: "name", href: `#/rollouts/${rollout.id}` }, rollout.id),
      h("code", null, rollout.nodes),
      clock(rollout.startedAt),
      mark(rollout.state),
      progress(rollout.counts),
      controls(rollout),
    ],
  };
}

export function maintenanceView() {
  /** @type {{value?: RolloutPage, problem?: string}} */
  const { value, problem } = answerAt("rollouts");
  return [
    heading(
      "Maintenance",
      "Upgrades that take a few nodes at a time, and nodes that wait for parts.",
      h("div", { class: "actions" }, drain(), newRollout()),
    ),
    card(
      "Rollouts",
      null,
      value?.rollouts.length
        ? table(
            "The latest rollouts",
            ["Rollout", "Nodes", "Started", "State", "Progress", ""],
            value.rollouts.map(rolloutRow),
          )
        : h("p", { class: "muted padded" }, value ? "There has been no rollout." : (problem ?? "Loading…")),
    ),
    waitingCard(),
  ];
}

/** @param {string} id */
export function rolloutView(id) {
  /** @type {{value?: Rollout, problem?: string}} */
  const { value, problem } = answerAt(`rollouts/${encodeURIComponent(id)}`);
  if (!value) {
    return empty("search", problem ? "Cannot show this rollout" : "Loading…", problem);
  }
  const { summary, members } = value;
  const order = Object.keys(SHAPES);
  const rows = [...members]
    .sort((one, other) => order.indexOf(one.status) - order.indexOf(other.status))
    .slice(0, MOST_ROWS)
    .map(({ node, status, detail }) => ({ key: node, cells: [nodeName(node), mark(status), sentence(detail)] }));
  return [
    heading(`Rollout ${summary.id}`, `Started at ${clock(summary.startedAt)} by ${summary.author}.`, controls(summary)),
    card(
      "Progress",
      mark(summary.state),
      h(
        "div",
        { class: "padded summary" },
        progress(summary.counts),
        summary.note && h("p", null, h("b", null, sentence(summary.note))),
        facts([
          ["Each node", capital(summary.steps)],
          ["Pace", capital(summary.pace)],
        ]),
      ),
    ),
    card(
      "Nodes",
      members.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${members.length}` : count(members.length, "node"),
      table("The rollout's nodes", ["Node", "Status", "Detail"], rows),
    ),
  ];
}

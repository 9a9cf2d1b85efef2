// "Needs you": what is broken, what has been tried, and what the reader must do.
/** @import { Incident, Tile } from "#api" */
/** @import { ComponentChildren } from "./preact.js" */
import { acknowledge, approve, giveBack, reject, tryAgain } from "./actions.js";
import { fleetLink, nodeLink } from "./address.js";
import { callsForPerson, fleetTroubles, needsPerson, pause } from "./attention.js";
import { compress } from "./hostlist.js";
import { h } from "./preact.js";
import { state } from "./store.js";
import { badge, facts, icon, nodeName, outsideLink, sentence } from "./widgets.js";
import { capital, count, label, since } from "./words.js";

const MOST_SHOWN = 5;

/** The most urgent first. @type {Record<string, {title: string, alert: string, todo?: string}>} */
const CAUSES = {
  "in-service": { title: "Failed in service", alert: "NodeFailedInService" },
  "internal-error": { title: "Internal error", alert: "NodeFrozen" },
  dead: {
    title: "Dead",
    alert: "NodeDead",
    todo: "Read the node's console, then power-cycle it. Rackmedic tests it when it is back.",
  },
  "driver-hung": {
    title: "Driver hung",
    alert: "DriverHung",
    todo: "If the node's jobs hang too, run 'rackmedic repair NODE reboot'.",
  },
  "repair-failed": {
    title: "Repair failed",
    alert: "RepairFailed",
    todo: "Fix the cause, then press Try again.",
  },
  "fleet-limit": { title: "Fleet limit", alert: "FleetLimitReached" },
  "node-limit": {
    title: "Limit reached",
    alert: "NodeLimitReached",
    todo: "Find what keeps breaking the node, then press Try again.",
  },
  approval: { title: "Approval", alert: "ApprovalWaiting" },
  stuck: { title: "Stuck", alert: "RepairStuck" },
  quarantine: {
    title: "Quarantined",
    alert: "NodeQuarantined",
    todo: "Have the part repaired or replaced, then return the node.",
  },
};

/** @param {string} alert */
export function runbook(alert) {
  return outsideLink("Runbook", `runbooks/Rackmedic${alert}`);
}

/**
 * @param {string} key @param {ComponentChildren} who
 * @param {[ComponentChildren, ComponentChildren, ComponentChildren]} story @param {ComponentChildren[]} actions
 */
function row(key, who, [broken, tried, todo], ...actions) {
  return h(
    "li",
    { key },
    h("div", { class: "who" }, who),
    facts([
      ["Broken", broken],
      ["Tried", tried],
      ["To do", todo],
    ]),
    h("div", { class: "actions" }, ...actions),
  );
}

/** A plan that is paused pages nobody, but still waits for an answer. @param {Tile} tile */
function summonsOf(tile) {
  return tile.summons ?? { cause: "approval", reason: "", fault: tile.fault ?? "", evidence: "", tried: undefined };
}

/** @param {Tile} tile @param {boolean} alone whether it stands on the node's own page, which has the buttons */
export function nodeRow(tile, alone) {
  const { name, proposal } = tile;
  const summons = summonsOf(tile);
  const cause = CAUSES[summons.cause];
  const todo =
    summons.cause === "approval" && proposal
      ? `Approve or reject: ${proposal.steps}.${proposal.paused ? ` It cannot begin yet, because ${pause(tile)}.` : ""}`
      : sentence(cause?.todo?.replace("NODE", name) ?? capital(summons.reason));
  return row(
    name,
    [
      !alone && nodeName(name),
      h(
        "div",
        null,
        badge(summons.cause === "quarantine" ? "quarantined" : "person", cause?.title ?? label(summons.cause)),
        tile.since && h("span", { class: "muted" }, since(tile.since)),
      ),
    ],
    [
      [summons.fault || "No fault is known", !alone && h("p", { class: "muted evidence" }, summons.evidence)],
      summons.tried ? summons.tried.join(", ") || "Nothing" : "–",
      todo,
    ],
    !alone && [approve(tile), reject(tile), summons.cause === "quarantine" && giveBack(tile)],
    ["quarantine", "dead"].includes(summons.cause) && acknowledge(tile),
    ["repair-failed", "node-limit"].includes(summons.cause) && tryAgain(tile),
    cause && runbook(cause.alert),
  );
}

/** @param {Incident} open */
function incidentRow({ incident, nodes }) {
  return row(
    incident.id,
    [
      h("a", { class: "name", href: "#/incidents" }, count(nodes.length, "node")),
      h("div", null, badge("incident"), h("span", { class: "muted" }, since(incident.openedAt))),
    ],
    [
      `${capital(incident.symptom)}. They share ${incident.shared}.`,
      "Nothing. Repairing each node would not help.",
      "Fix what the nodes share. They then return to service by themselves.",
    ],
    runbook("Incident"),
  );
}

/** @param {import("./attention.js").Trouble} trouble */
function troubleRow({ name, title, todo, alert }) {
  return row(
    `trouble ${alert}`,
    [h("span", { class: "name" }, "The fleet"), h("div", null, badge("failed", name))],
    [title, "–", todo],
    runbook(alert),
  );
}

/** @param {Tile[]} tiles */
function linkTo(tiles) {
  const nodes = compress(tiles.map((tile) => tile.name));
  return h(
    "a",
    { class: "name", href: tiles.length > 1 ? fleetLink({ q: nodes }) : nodeLink(nodes) },
    count(tiles.length, "node"),
  );
}

/** @param {Tile[]} waiting */
function stopRow(waiting) {
  return row(
    "automation stopped",
    [linkTo(waiting), h("div", null, badge("person", "Stopped"))],
    [
      "Their drains, repairs or returns wait.",
      "Nothing, while automation is stopped",
      "Resume automation once that is safe.",
    ],
    runbook("AutomationStopped"),
  );
}

/** One limit is one matter, however many wait for it. @param {Tile[]} waiting */
function limitRow(waiting) {
  return row(
    "fleet-limit",
    [linkTo(waiting), h("div", null, badge("person", "Fleet limit"))],
    [
      `Faulty, and not repaired: ${waiting[0]?.summons?.reason}`,
      "Nothing, because the fleet's limit is reached",
      "Return repaired nodes to service, or raise the limit in the collector's settings.",
    ],
    runbook("FleetLimitReached"),
  );
}

/** The rows that are about many nodes, and the nodes that have a row each. */
function matters() {
  const tiles = [...state.tiles.values()];
  const order = Object.keys(CAUSES);
  const called = tiles
    .filter(callsForPerson)
    .sort((a, b) => order.indexOf(summonsOf(a).cause) - order.indexOf(summonsOf(b).cause));
  const limited = called.filter((tile) => tile.summons?.cause === "fleet-limit");
  const stopped = tiles.filter((tile) => tile.guard === "stopped" && !callsForPerson(tile));
  return {
    wide: [
      ...fleetTroubles().map(troubleRow),
      ...(state.overview?.incidents ?? []).map(incidentRow),
      ...(limited.length ? [limitRow(limited)] : []),
      ...(stopped.length ? [stopRow(stopped)] : []),
    ],
    single: called.filter((tile) => tile.summons?.cause !== "fleet-limit"),
  };
}

export function countMatters() {
  const { wide, single } = matters();
  return wide.length + single.length;
}

/** @param {Tile[]} tiles */
function calm(tiles) {
  const healing = tiles.filter((tile) => tile.status === "draining" || tile.status === "healing").length;
  const unwell = tiles.filter(
    (tile) => tile.health !== "healthy" && ["in-service", "silent"].includes(tile.status),
  ).length;
  const tone = state.lost ? "unknown" : "healthy";
  return h(
    "section",
    { class: "calm", "aria-label": "Needs you" },
    h("span", { class: "disc", "data-tone": tone }, icon(tone)),
    h("h2", null, state.lost ? "Whether anything needs you is not known" : "Nothing needs you now"),
    h(
      "p",
      { class: "muted" },
      [
        healing > 0 && `${count(healing, "node")} being drained or repaired.`,
        unwell > 0 && `${count(unwell, "node")} not healthy: see the list below.`,
      ]
        .filter(Boolean)
        .join(" "),
    ),
  );
}

/** @param {Tile[]} tiles */
export function needsYou(tiles) {
  const { wide, single } = matters();
  if (wide.length + single.length === 0) {
    return calm(tiles);
  }
  return h(
    "section",
    { class: "card needs", "aria-label": "Needs you" },
    h("header", null, h("h2", null, "Needs you", h("span", { class: "tally" }, wide.length + single.length))),
    h(
      "ul",
      null,
      wide,
      single.slice(0, MOST_SHOWN).map((tile) => nodeRow(tile, false)),
    ),
    single.length > MOST_SHOWN &&
      h(
        "footer",
        null,
        h(
          "a",
          { href: fleetLink({ status: "needs-you" }) },
          `Show all ${count(tiles.filter(needsPerson).length, "node")} on the map`,
        ),
      ),
  );
}

// "Needs you": what is broken, what has been tried, and what the reader must do.
/** @import { Incident, Tile } from "#api" */
/** @import { ComponentChildren } from "./preact.js" */
import { acknowledge, approve, giveBack, reject, release } from "./actions.js";
import { fleetLink, nodeLink } from "./address.js";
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
    todo: "The node still takes jobs. Fix the cause, then press Try again.",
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

/** @param {Tile} tile @param {boolean} alone whether it stands on the node's own page, which has the buttons */
export function nodeRow(tile, alone) {
  const { summons, name } = tile;
  if (!summons) {
    return null;
  }
  const cause = CAUSES[summons.cause];
  const todo =
    summons.cause === "approval" && tile.proposal
      ? `Approve or reject: ${tile.proposal.steps}.`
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
      summons.tried.join(", ") || "Nothing",
      todo,
    ],
    !alone && [approve(tile), reject(tile), summons.cause === "quarantine" && giveBack(name)],
    ["quarantine", "dead"].includes(summons.cause) && acknowledge(name),
    ["repair-failed", "node-limit"].includes(summons.cause) && release(name, "Try again"),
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

/** One limit is one matter, however many wait for it. @param {Tile[]} waiting */
function limitRow(waiting) {
  const nodes = compress(waiting.map((tile) => tile.name));
  return row(
    "fleet-limit",
    [
      h(
        "a",
        { class: "name", href: waiting.length > 1 ? fleetLink({ q: nodes }) : nodeLink(nodes) },
        count(waiting.length, "node"),
      ),
      h("div", null, badge("person", "Fleet limit")),
    ],
    [
      `Faulty, and left in service: ${waiting[0]?.summons?.reason}`,
      "Nothing, because the fleet's limit is reached",
      "Return repaired nodes to service, or raise the limit in the collector's settings.",
    ],
    runbook("FleetLimitReached"),
  );
}

/** @param {Tile[]} tiles */
export function needsYou(tiles) {
  const order = Object.keys(CAUSES);
  const called = tiles
    .filter((tile) => tile.summons)
    .sort((a, b) => order.indexOf(a.summons?.cause ?? "") - order.indexOf(b.summons?.cause ?? ""));
  const limited = called.filter((tile) => tile.summons?.cause === "fleet-limit");
  const single = called.filter((tile) => tile.summons?.cause !== "fleet-limit");
  const wide = [...(state.overview?.incidents ?? []).map(incidentRow), ...(limited.length ? [limitRow(limited)] : [])];
  const matters = wide.length + single.length;
  if (matters === 0) {
    const healing = tiles.filter((tile) => tile.status === "draining" || tile.status === "healing").length;
    const unwell = tiles.filter(
      (tile) => tile.health !== "healthy" && ["in-service", "silent"].includes(tile.status),
    ).length;
    return h(
      "section",
      { class: "calm", "aria-label": "Needs you" },
      h("span", { class: "disc", "data-tone": "healthy" }, icon("healthy")),
      h("h2", null, "Nothing needs you now"),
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
  return h(
    "section",
    { class: "card needs", "aria-label": "Needs you" },
    h("header", null, h("h2", null, "Needs you", h("span", { class: "tally" }, matters))),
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
        h("a", { href: fleetLink({ status: "needs-you" }) }, `Show all ${count(called.length, "node")} on the map`),
      ),
  );
}

// The approvals, the holds and the incidents.
/** @import { HoldView, Tile } from "#api" */
import { approve, hold, reject, release } from "./actions.js";
import { fleetLink } from "./address.js";
import { awaitsApproval, isPaused, pause } from "./attention.js";
import { compress } from "./hostlist.js";
import { map } from "./map.js";
import { runbook } from "./needs.js";
import { h } from "./preact.js";
import { now, state } from "./store.js";
import { badge, card, empty, facts, heading, nodeName, sentence, table } from "./widgets.js";
import { capital, clock, count, duration, since } from "./words.js";

const MOST_ROWS = 200;

export function awaitingApproval() {
  return [...state.tiles.values()].filter(awaitsApproval);
}

/**
 * Each thing that some nodes have, with those nodes.
 * @template T
 * @param {(tile: Tile) => T[]} things
 */
function grouped(things) {
  /** @type {Map<string, {thing: T, names: string[]}>} */
  const groups = new Map();
  for (const tile of state.tiles.values()) {
    for (const thing of things(tile)) {
      const group = groups.get(JSON.stringify(thing)) ?? { thing, names: [] };
      groups.set(JSON.stringify(thing), group);
      group.names.push(tile.name);
    }
  }
  return [...groups].map(([id, { thing, names }]) => ({
    id,
    thing,
    nodes: compress(names),
    several: names.length > 1,
  }));
}

/** @param {{nodes: string, several: boolean}} group */
function nodesLink({ nodes, several }) {
  return several ? h("a", { class: "name long", href: fleetLink({ q: nodes }) }, nodes) : nodeName(nodes);
}

export function approvalsView() {
  const waiting = awaitingApproval();
  const paused = grouped((tile) => (isPaused(tile) && !awaitsApproval(tile) ? [capital(pause(tile))] : []));
  return [
    heading(
      "Approvals",
      "These plans need your approval. A plan that begins with a drain has not yet taken its node out of service.",
    ),
    waiting.length === 0
      ? empty(
          "healthy",
          "Nothing waits for approval",
          "A plan appears here when a fault calls for a drain or a reboot that automation may not make by itself.",
        )
      : card(
          "Waiting",
          count(waiting.length, "plan"),
          table(
            "Plans",
            ["Node", "Fault", "Plan", "Waiting", ""],
            waiting.slice(0, MOST_ROWS).map((tile) => ({
              key: tile.name,
              cells: [
                nodeName(tile.name),
                tile.summons?.fault || tile.fault,
                [
                  tile.proposal?.steps,
                  tile.proposal?.paused && h("p", { class: "muted" }, `Paused, because ${pause(tile)}`),
                ],
                tile.since ? since(tile.since) : "–",
                h("div", { class: "actions" }, approve(tile), reject(tile)),
              ],
            })),
          ),
          waiting.length > MOST_ROWS &&
            h("footer", { class: "muted" }, `The first ${MOST_ROWS} are shown. "rackmedic approve" takes a hostlist.`),
        ),
    paused.length > 0 &&
      card(
        "Paused",
        "These need no answer now, and go on when the pause ends",
        table(
          "Paused work",
          ["Nodes", "Reason"],
          paused.map((group) => ({ key: group.id, cells: [nodesLink(group), group.thing] })),
        ),
      ),
  ];
}

/** @param {string} nodes a hostlist @param {HoldView} each */
function holdCells(nodes, each) {
  return [
    each.reason,
    each.author,
    h("span", { title: clock(each.until) }, `in ${duration(Date.parse(each.until) - now())}`),
    each.onNode
      ? h("span", { class: "muted" }, sentence("End it on the node, with 'rackmedic release --here'"))
      : h("div", { class: "actions" }, release(nodes, each)),
  ];
}

/** @param {Tile} tile */
export function holdsOf({ name, holds }) {
  return (
    holds.length > 0 &&
    card(
      "On hold",
      holds.length > 1 && "The node stays on hold until the last of them has ended",
      table(
        "Holds",
        ["Reason", "By", "Ends", ""],
        holds.map((each) => ({ key: each.id, cells: holdCells(name, each) })),
      ),
    )
  );
}

export function holdsView() {
  const ours = grouped((tile) => tile.holds);
  const theirs = grouped((tile) => (tile.foreign ? [tile.foreign] : []));
  return [
    heading("Holds", "Someone is working on these nodes, so Rackmedic makes no repairs and pages nobody.", hold()),
    ours.length === 0
      ? empty("held", "No node is on hold", "Put nodes on hold before you work on them or upgrade their driver.")
      : card(
          "On hold",
          ours.length > 1 && "A node stays on hold until the last of its holds has ended",
          table(
            "Holds",
            ["Nodes", "Reason", "By", "Ends", ""],
            ours.map((group) => ({ key: group.id, cells: [nodesLink(group), ...holdCells(group.nodes, group.thing)] })),
          ),
        ),
    theirs.length > 0 &&
      card(
        "Held in the scheduler",
        "Rackmedic lifts a drain only if the scheduler itself set it, and tests the node first",
        table(
          "Others' drains",
          ["Nodes", "Reason"],
          theirs.map((group) => ({ key: group.id, cells: [nodesLink(group), group.thing] })),
        ),
      ),
  ];
}

export function incidentsView() {
  const incidents = state.overview?.incidents ?? [];
  return [
    heading(
      "Incidents",
      "Faults that many nodes share, such as a dead switch. Rackmedic does not repair these nodes one by one.",
    ),
    incidents.length === 0 &&
      empty(
        "healthy",
        "No incident is open",
        "An incident opens when many nodes get the same fault, and share a switch, a rack, a subnet manager or a driver.",
      ),
    incidents.map(({ incident, nodes }) => {
      const members = new Set(nodes);
      const tiles = [...state.tiles.values()].filter((tile) => members.has(tile.name));
      return h(
        "div",
        { key: incident.id },
        card(
          capital(incident.symptom),
          [badge("incident", count(nodes.length, "node")), runbook("Incident")],
          h(
            "div",
            { class: "padded" },
            facts([
              ["They share", incident.shared],
              ["Opened", `${clock(incident.openedAt)}, ${since(incident.openedAt)} ago`],
              ["Nodes", h("code", null, compress(tiles.map((tile) => tile.name)))],
            ]),
          ),
          map(tiles),
        ),
      );
    }),
  ];
}

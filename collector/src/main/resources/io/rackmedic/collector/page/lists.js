// The approvals, the holds and the incidents.
/** @import { Tile } from "#api" */
import { approve, hold, reject, release } from "./actions.js";
import { fleetLink } from "./address.js";
import { compress } from "./hostlist.js";
import { map } from "./map.js";
import { runbook } from "./needs.js";
import { h } from "./preact.js";
import { now, state } from "./store.js";
import { badge, card, empty, facts, heading, nodeName, table } from "./widgets.js";
import { capital, clock, count, duration, since } from "./words.js";

const MOST_ROWS = 200;

export function awaitingApproval() {
  return [...state.tiles.values()].filter((tile) => tile.proposal && tile.summons?.cause === "approval");
}

/** @param {(tile: Tile) => unknown} key nodes for which it is the same go together; those with none are left out */
function grouped(key) {
  /** @type {Map<string, {tile: Tile, names: string[]}>} */
  const groups = new Map();
  for (const tile of [...state.tiles.values()].filter(key)) {
    const group = groups.get(JSON.stringify(key(tile))) ?? { tile, names: [] };
    groups.set(JSON.stringify(key(tile)), group);
    group.names.push(tile.name);
  }
  return [...groups].map(([id, { tile, names }]) => ({ id, tile, nodes: compress(names), several: names.length > 1 }));
}

/** @param {{nodes: string, several: boolean}} group */
function nodesLink({ nodes, several }) {
  return several ? h("a", { class: "name long", href: fleetLink({ q: nodes }) }, nodes) : nodeName(nodes);
}

export function approvalsView() {
  const waiting = awaitingApproval();
  return [
    heading("Approvals", "These plans need your approval. A node keeps taking jobs until its drain is approved."),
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
                tile.summons?.fault,
                tile.proposal?.steps,
                tile.since ? since(tile.since) : "–",
                h("div", { class: "actions" }, approve(tile), reject(tile)),
              ],
            })),
          ),
          waiting.length > MOST_ROWS &&
            h("footer", { class: "muted" }, `The first ${MOST_ROWS} are shown. "rackmedic approve" takes a hostlist.`),
        ),
  ];
}

export function holdsView() {
  const ours = grouped((tile) => tile.hold);
  const theirs = grouped((tile) => tile.foreign);
  return [
    heading("Holds", "Someone is working on these nodes, so Rackmedic makes no repairs and pages nobody.", hold()),
    ours.length === 0
      ? empty("held", "No node is on hold", "Put nodes on hold before you work on them or upgrade their driver.")
      : card(
          "On hold",
          null,
          table(
            "Holds",
            ["Nodes", "Reason", "By", "Ends", ""],
            ours.map((group) => {
              const { author = "", reason = "", until = "" } = group.tile.hold ?? {};
              return {
                key: group.id,
                cells: [
                  nodesLink(group),
                  reason,
                  author,
                  h("span", { title: clock(until) }, `in ${duration(Date.parse(until) - now())}`),
                  h("div", { class: "actions" }, release(group.nodes)),
                ],
              };
            }),
          ),
        ),
    theirs.length > 0 &&
      card(
        "Held in the scheduler",
        "Rackmedic lifts a drain only if the scheduler itself set it, and tests the node first",
        table(
          "Others' drains",
          ["Nodes", "Reason"],
          theirs.map((group) => ({ key: group.id, cells: [nodesLink(group), group.tile.foreign] })),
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

// One node: where it stands, its story, its evidence and its hardware.
/** @import { Explanation, Finding, NodeView, Tile } from "#api" */
import { approve, drain, giveBack, hold, reject } from "./actions.js";
import { callsForPerson } from "./attention.js";
import { gpus, ports } from "./hardware.js";
import { holdsOf } from "./lists.js";
import { nodeRow } from "./needs.js";
import { partsCard } from "./parts.js";
import { h } from "./preact.js";
import { state } from "./store.js";
import { timeline } from "./timeline.js";
import { badge, card, empty, facts, icon, outsideLink, sentence } from "./widgets.js";
import { capital, clock, count, label, since } from "./words.js";

const PHASES = ["proposed", "draining", "repairing", "testing", "probation", "returning"];

/** Until a person returns it. @param {NodeView | undefined} node */
function isOut(node) {
  return node?.care?.treatment?.phase === "quarantined";
}

/** @param {Tile} tile @param {NodeView | undefined} node */
function top(tile, node) {
  const grafana = state.overview?.grafana;
  const about = [
    tile.rack && capital(tile.rack),
    tile.simulated && "simulated",
    node && (node.up ? `agent ${node.agentVersion}` : `last heard ${since(node.lastReport)} ago`),
    ...Object.entries(node?.versions ?? {}).map((version) => version.join(" ")),
  ];
  return h(
    "header",
    { class: "heading" },
    h(
      "div",
      null,
      h(
        "div",
        { class: "title" },
        h("h1", { tabIndex: -1 }, tile.name),
        badge(tile.health),
        tile.statuses.map((status) => badge(status)),
      ),
      h("p", { class: "muted" }, about.filter(Boolean).join(" · ")),
    ),
    h(
      "div",
      { class: "actions" },
      approve(tile),
      reject(tile),
      (tile.statuses.includes("quarantined") || isOut(node)) && giveBack(tile),
      node && !isOut(node) && drain(tile.name),
      hold(tile.name),
      grafana
        ? outsideLink("Grafana", `${grafana}/d/rackmedic-node?var-node=${encodeURIComponent(tile.name)}`)
        : h(
            "span",
            {
              class: "button quiet unset",
              title: "Set 'grafana' in the collector's settings to link to this node's dashboard.",
            },
            "Grafana is not set up",
          ),
    ),
  );
}

/** @param {NodeView} node */
function phases(node) {
  const phase = node.care?.treatment?.phase ?? "";
  const at = PHASES.indexOf(phase === "repairing" && node.care?.waitsFor?.guard === "jobs" ? "draining" : phase);
  return (
    at >= 0 &&
    h(
      "ol",
      { class: "phases", "aria-label": "Treatment" },
      PHASES.map((each, place) =>
        h(
          "li",
          { "aria-current": place === at ? "step" : undefined, class: place < at ? "done" : "" },
          place < at && icon("healthy"),
          label(each),
        ),
      ),
    )
  );
}

/** A line of what was tried begins with its time. @param {string} line */
function storyLine(line) {
  const [, at, rest = line] = /^(\d{4}-\d\d-\d\dT[\d:]{8}Z) (.*)$/s.exec(line) ?? [];
  return h("p", null, at && h("time", { class: "muted", dateTime: at }, clock(at), " "), sentence(rest));
}

/** @param {NodeView} node @param {Explanation} story */
function explanation(node, story) {
  return card(
    "Explanation",
    h("code", null, `rackmedic explain ${node.name}`),
    phases(node),
    h("div", { class: "story" }, facts(story.parts.map((part) => [part.heading, part.lines.map(storyLine)]))),
  );
}

/** The collector has other advice once the finding's own has been tried. @param {NodeView} node @param {Finding} finding */
function advice(node, { kind, device, code, advice }) {
  return (
    node.care?.faults.find((fault) => fault.kind === kind && fault.device === device && fault.code === code)?.advice ??
    advice
  );
}

/** @param {NodeView} node */
function findings(node) {
  const unread = node.up ? [...new Set(node.blindSpots.map((spot) => spot.reason))] : [];
  const items = [
    ...node.findings.map((finding) =>
      h(
        "li",
        { key: `${finding.kind} ${finding.code} ${finding.device}` },
        h(
          "div",
          { class: "title" },
          badge(finding.severity),
          h("b", null, `${finding.kind} ${finding.code ?? ""}`),
          h("span", { class: "mono" }, finding.device),
        ),
        h("pre", null, finding.evidence),
        h("p", null, sentence(advice(node, finding))),
      ),
    ),
    ...unread.map((reason) => h("li", { key: reason }, badge("unknown", "Cannot be read"), h("p", null, reason))),
    ...node.limitations.map((note) => h("li", { key: note }, badge("info", "Limitation"), h("p", null, note))),
  ];
  return card(
    "Findings",
    node.findings.length > 0 && count(node.findings.length, "finding"),
    items.length > 0
      ? h("ul", { class: "findings" }, items)
      : h("p", { class: "muted padded" }, node.up ? "Nothing is wrong." : "Nothing was wrong when it was last heard."),
  );
}

/** @param {string} name */
export function nodeView(name) {
  const tile = state.tiles.get(name);
  if (!tile) {
    return empty(
      "search",
      "No such node",
      `The collector knows no node called "${name}". It may have been removed with 'rackmedic forget'. `,
      h("a", { href: "#/" }, "Show the fleet"),
    );
  }
  const detail = state.detail?.node.name === name ? state.detail : null;
  return [
    top(tile, detail?.node),
    callsForPerson(tile) &&
      h("section", { class: "card needs", "aria-label": "Needs you" }, h("ul", null, nodeRow(tile, true))),
    holdsOf(tile),
    detail
      ? [
          h("div", { class: "split even" }, explanation(detail.node, detail.story), findings(detail.node)),
          (isOut(detail.node) || detail.node.care?.dead) && partsCard(tile),
          gpus(detail.node, detail.measured),
          ports(detail.node, detail.measured),
          timeline(detail.history),
        ]
      : h("p", { class: "muted" }, "Loading…"),
  ];
}

// The first view: what needs the reader, then every node.
/** @import { Tile } from "#api" */
import { fleetLink, nodeLink } from "./address.js";
import { needsPerson } from "./attention.js";
import { legend, map } from "./map.js";
import { needsYou } from "./needs.js";
import { h } from "./preact.js";
import { search } from "./search.js";
import { changed, state } from "./store.js";
import { badge, card, empty, heading, icon, nodeName } from "./widgets.js";
import { count, label, since } from "./words.js";

const WORST_FIRST = ["failed", "degraded", "unknown", "healthy"];
const STATUSES = [
  "needs-you",
  "in-service",
  "draining",
  "healing",
  "quarantined",
  "incident",
  "held",
  "away",
  "silent",
];
const MOST_LISTED = 30;

/** @typedef {{q: string, health: string, status: string}} Filters */

/** @param {Filters} filters */
function setFilters(filters) {
  history.replaceState(null, "", fleetLink(filters));
  changed();
}

/** @param {Tile} tile @param {string} status empty for any */
function hasStatus(tile, status) {
  return !status || (status === "needs-you" ? needsPerson(tile) : tile.statuses.includes(status));
}

/** @param {Filters} filters @param {Tile[]} found @param {Tile[]} shown */
function toolbar(filters, found, shown) {
  const entered = (/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;
  return h(
    "div",
    { class: "toolbar", role: "search" },
    h(
      "label",
      { class: "search" },
      icon("search"),
      h("input", {
        id: "search",
        type: "search",
        value: filters.q,
        autocomplete: "off",
        spellcheck: false,
        placeholder: "Node, hostlist, rack or fault",
        "aria-label": "Search",
        onInput: (/** @type {Event} */ event) => setFilters({ ...filters, q: entered(event) }),
        onKeyDown: (/** @type {KeyboardEvent} */ event) => {
          const only = shown.length === 1 ? shown[0] : shown.find((tile) => tile.name === filters.q.trim());
          if (event.key === "Enter" && only) {
            location.hash = nodeLink(only.name);
          }
        },
      }),
      h("kbd", { "aria-hidden": true }, "/"),
    ),
    h(
      "div",
      { class: "chips", role: "group", "aria-label": "Health" },
      WORST_FIRST.map((health) =>
        h(
          "button",
          {
            type: "button",
            class: "chip",
            "data-tone": health,
            "aria-pressed": filters.health === health,
            onClick: () => setFilters({ ...filters, health: filters.health === health ? "" : health }),
          },
          icon(health),
          label(health),
          h("b", null, found.filter((tile) => tile.health === health).length.toLocaleString("en")),
        ),
      ),
    ),
    h(
      "select",
      {
        "aria-label": "Status",
        value: filters.status,
        onChange: (/** @type {Event} */ event) => setFilters({ ...filters, status: entered(event) }),
      },
      h("option", { value: "" }, "Any status"),
      STATUSES.map((status) => h("option", { value: status }, label(status))),
    ),
  );
}

/** @param {Tile} tile */
function faultsInBrief({ faults }) {
  return faults.length > 1 ? `${faults[0]}, and ${count(faults.length - 1, "more fault")}` : faults[0];
}

/** @param {Tile[]} shown */
function notable(shown) {
  const listed = shown
    .filter((tile) => tile.health !== "healthy" || tile.status !== "in-service")
    .sort(
      (a, b) =>
        Number(!needsPerson(a)) - Number(!needsPerson(b)) ||
        WORST_FIRST.indexOf(a.health) - WORST_FIRST.indexOf(b.health),
    );
  return card(
    "Worth a look",
    listed.length > 0 && count(listed.length, "node"),
    listed.length === 0
      ? h("p", { class: "muted padded" }, "Each node on the map is healthy and in service.")
      : h(
          "ul",
          { class: "notable" },
          listed
            .slice(0, MOST_LISTED)
            .map((tile) =>
              h(
                "li",
                { key: tile.name },
                h(
                  "div",
                  null,
                  nodeName(tile.name),
                  tile.status === "in-service" ? badge(tile.health) : tile.statuses.map((status) => badge(status)),
                ),
                h(
                  "p",
                  { class: "muted" },
                  [
                    faultsInBrief(tile) ??
                      tile.hold?.reason ??
                      tile.foreign ??
                      tile.waitsFor ??
                      (tile.status === "in-service" && "Some of its hardware cannot be read"),
                    tile.since && since(tile.since),
                  ]
                    .filter(Boolean)
                    .join(" · "),
                ),
              ),
            ),
        ),
    listed.length > MOST_LISTED &&
      h(
        "footer",
        { class: "muted" },
        `${count(listed.length - MOST_LISTED, "more node")}. Search or filter to see them.`,
      ),
  );
}

/** @param {URLSearchParams} query */
export function fleetView(query) {
  const tiles = [...state.tiles.values()];
  if (tiles.length === 0) {
    return [
      heading("Fleet", "No nodes"),
      empty(
        "silent",
        "No node has joined yet",
        "Copy join.token from the collector's data folder to a node, and start its agent. It appears here by itself.",
        h("code", { class: "line" }, "rackmedic agent --collector HOST:9478 --token-file join.token"),
      ),
    ];
  }
  const filters = { q: query.get("q") ?? "", health: query.get("health") ?? "", status: query.get("status") ?? "" };
  const searched = search(tiles, filters.q);
  const found = searched.tiles.filter((tile) => hasStatus(tile, filters.status));
  const shown = found.filter((tile) => !filters.health || tile.health === filters.health);
  const simulated = tiles.filter((tile) => tile.simulated).length;
  const clear = h("a", { href: "#/" }, "Show all");
  return [
    heading(
      "Fleet",
      `${count(tiles.length, "node")}${simulated ? `, ${simulated.toLocaleString("en")} of them simulated` : ""} · ${state.overview?.outOfService} out of service (limit: ${state.overview?.mostOut})`,
    ),
    needsYou(tiles),
    toolbar(filters, found, shown),
    shown.length === 0
      ? empty("search", "No node matches", clear)
      : h(
          "div",
          { class: "split" },
          card(
            "Map",
            shown.length < tiles.length && [
              `${shown.length.toLocaleString("en")} of ${count(tiles.length, "node")}${searched.partly ? ", matching only in part" : ""} `,
              clear,
            ],
            legend(),
            map(shown),
          ),
          notable(shown),
        ),
  ];
}

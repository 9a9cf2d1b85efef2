// The fleet as racks of cells. Only racks near the window have their cells, so its size hardly matters.
/** @import { Tile } from "#api" */
import { nodeLink } from "./address.js";
import { needsPerson } from "./attention.js";
import { compress } from "./hostlist.js";
import { Component, createRef, h } from "./preact.js";
import { icon } from "./widgets.js";
import { capital, count, label } from "./words.js";

const MOST_WITH_LARGE_CELLS = 400;
const MOST_IN_A_BLOCK = 64;

/** @type {WeakMap<Element, (near: boolean) => void>} */
const watchers = new WeakMap();
const observer = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) {
      watchers.get(entry.target)?.(entry.isIntersecting);
    }
  },
  { rootMargin: "400px" },
);

/** @param {Tile} tile @param {boolean} large @param {boolean} first */
function cell(tile, large, first) {
  const told = [
    `${tile.name}: ${tile.health}`,
    ...tile.statuses.map((status) => status !== "in-service" && label(status).toLowerCase()),
    tile.fault,
    needsPerson(tile) && "needs you",
  ];
  const well = tile.health === "healthy";
  const shapes = [!well && icon(tile.health), (large || well) && icon(tile.status)];
  return h(
    "a",
    {
      key: tile.name,
      class: needsPerson(tile) ? "cell called" : "cell",
      href: nodeLink(tile.name),
      tabIndex: first ? 0 : -1,
      "data-tone": well && tile.status !== "in-service" ? tile.status : tile.health,
      "aria-label": told.filter(Boolean).join(", "),
    },
    large && h("span", null, /\d{1,5}$/.exec(tile.name)?.[0] ?? tile.name.slice(0, 5)),
    shapes.some(Boolean) && h("span", { class: "shapes" }, shapes),
  );
}

/** @typedef {{name: string, tiles: Tile[], large: boolean, first: boolean}} RackProps */

/** @extends {Component<RackProps, {near: boolean}>} */
class Rack extends Component {
  element = createRef();
  state = { near: false };

  componentDidMount() {
    watchers.set(this.element.current, (near) => this.setState({ near }));
    observer.observe(this.element.current);
  }

  componentWillUnmount() {
    observer.unobserve(this.element.current);
  }

  /** A tile that has not changed is the same object. @param {RackProps} next @param {{near: boolean}} nextState */
  shouldComponentUpdate(next, nextState) {
    const { tiles, large, first, name } = this.props;
    return (
      nextState.near !== this.state.near ||
      next.large !== large ||
      next.first !== first ||
      next.name !== name ||
      next.tiles.length !== tiles.length ||
      next.tiles.some((tile, at) => tile !== tiles[at])
    );
  }

  render() {
    const { name, tiles, large, first } = this.props;
    const unwell = tiles.filter((tile) => tile.health !== "healthy").length;
    const drawn = large || first || this.state.near || this.element.current?.contains(document.activeElement);
    return h(
      "div",
      { class: "rack", role: "group", "aria-label": name, ref: this.element },
      h(
        "header",
        null,
        h("h3", { title: name }, name),
        h(
          "span",
          { class: "muted" },
          unwell ? `${tiles.length - unwell}/${tiles.length} healthy` : count(tiles.length, "node"),
        ),
      ),
      h(
        "div",
        { class: "cells", style: { "--rows": Math.ceil(tiles.length / (large ? 4 : 8)) } },
        drawn && tiles.map((tile, at) => cell(tile, large, first && at === 0)),
      ),
    );
  }
}

/** Nodes with no rack go last, in blocks by name. @param {Tile[]} tiles */
function racksOf(tiles) {
  const order = new Intl.Collator("en", { numeric: true });
  /** @type {Map<string, Tile[]>} */
  const racks = new Map();
  for (const tile of tiles) {
    const rack = racks.get(tile.rack ?? "") ?? [];
    racks.set(tile.rack ?? "", rack);
    rack.push(tile);
  }
  return [...racks]
    .sort(([a], [b]) => Number(!a) - Number(!b) || order.compare(a, b))
    .flatMap(([rack, all]) =>
      Array.from({ length: Math.ceil(all.length / MOST_IN_A_BLOCK) }, (_, block) => {
        const some = all.slice(block * MOST_IN_A_BLOCK, (block + 1) * MOST_IN_A_BLOCK);
        return {
          key: `${block} ${rack}`,
          name: rack ? capital(rack) : compress(some.map((tile) => tile.name)),
          tiles: some,
        };
      }),
    );
}

/** The map is one stop for Tab, and the arrows move within it. @param {KeyboardEvent} event */
function move(event) {
  const cells = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("a")];
  const from = /** @type {HTMLAnchorElement} */ (event.target);
  const nearest = (/** @type {number} */ direction) => {
    const here = from.getBoundingClientRect();
    return cells
      .map((to) => ({ to, box: to.getBoundingClientRect() }))
      .filter(({ box }) => (box.top - here.top) * direction > here.height / 2)
      .map(({ to, box }) => ({ to, way: Math.abs(box.top - here.top) + 4 * Math.abs(box.left - here.left) }))
      .sort((a, b) => a.way - b.way)[0]?.to;
  };
  /** @type {Record<string, () => HTMLElement | undefined>} */
  const moves = {
    ArrowLeft: () => cells[cells.indexOf(from) - 1],
    ArrowRight: () => cells[cells.indexOf(from) + 1],
    ArrowUp: () => nearest(-1),
    ArrowDown: () => nearest(1),
  };
  if (event.key in moves && !event.altKey && !event.metaKey) {
    event.preventDefault();
    moves[event.key]?.()?.focus();
  }
}

/** @param {Tile[]} tiles */
export function map(tiles) {
  const large = tiles.length <= MOST_WITH_LARGE_CELLS;
  return h(
    "div",
    { class: large ? "map large" : "map", onKeyDown: move },
    racksOf(tiles).map((rack, at) => h(Rack, { ...rack, large, first: at === 0 })),
  );
}

export function legend() {
  return h(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    [
      "healthy",
      "degraded",
      "failed",
      "unknown",
      "draining",
      "healing",
      "quarantined",
      "incident",
      "held",
      "away",
      "silent",
    ].map((kind) =>
      h("li", null, h("span", { class: "cell", "data-tone": kind }, kind !== "healthy" && icon(kind)), label(kind)),
    ),
    h("li", null, h("span", { class: "cell called", "data-tone": "failed" }), "Needs you"),
  );
}

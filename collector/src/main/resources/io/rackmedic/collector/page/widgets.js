// The pieces that every view is made of. Text only ever becomes a text node.
/** @import { ComponentChildren } from "./preact.js" */
import { nodeLink } from "./address.js";
import { h } from "./preact.js";
import { label } from "./words.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

/** Each state has a shape of its own, so that colour only repeats it. @type {Record<string, string>} */
const ICONS = {
  healthy: "M3 8.5l3.2 3.2L13 4.8",
  degraded: "M8 3v6.2M8 12.6v.1",
  failed: "M4 4l8 8M12 4l-8 8",
  unknown: "M5.3 5.7a2.75 2.75 0 1 1 4 2.4C8.4 8.6 8 9 8 9.9M8 12.9v.1",
  info: "M8 7v6M8 3.5v.1",
  draining: "M8 2.5v8M4.5 7.2L8 10.7l3.5-3.5M3.5 13.5h9",
  healing: "M13 8a5 5 0 1 1-1.6-3.7M12.2 1.8v3h-3",
  quarantined: `${RING}M3.7 12.3l8.6-8.6`,
  held: "M5.5 3.5v9M10.5 3.5v9",
  away: "M13 9.5A5.5 5.5 0 1 1 6.5 3a4.6 4.6 0 0 0 6.5 6.5",
  silent: "M2 8h2.5M6.75 8h2.5M11.5 8H14",
  incident: "M9 1.8L3.5 9H8l-1 5.2L12.5 7H8z",
  person: "M8 2.2a2.6 2.6 0 1 0 0 5.2a2.6 2.6 0 0 0 0-5.2M3 13.8a5 4 0 0 1 10 0",
  sun: "M8 5.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3.2 3.2",
  outside: "M6 3.5h6.5V10M12.5 3.5l-9 9",
};

/** @param {string} name */
export function icon(name) {
  return (
    name in ICONS &&
    h("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] }))
  );
}

/** @param {string} kind a health, a severity or a status @param {string} [text] */
export function badge(kind, text = label(kind)) {
  return h("span", { class: "badge", "data-tone": kind }, icon(kind), text);
}

/** @param {string} name */
export function nodeName(name) {
  return h("a", { class: "name", href: nodeLink(name) }, name);
}

/** @param {string} text @param {string} href */
export function outsideLink(text, href) {
  return h("a", { class: "button quiet", href, target: "_blank", rel: "noreferrer" }, text, icon("outside"));
}

/** The collector quotes the commands in its sentences. @param {string} text */
export function sentence(text) {
  return text.split(/'(rackmedic [^']+)'/).map((part, at) => (at % 2 ? h("code", null, part) : part));
}

/** @param {string} title @param {ComponentChildren} aside @param {ComponentChildren[]} children */
export function card(title, aside, ...children) {
  return h(
    "section",
    { class: "card", "aria-label": title },
    h("header", null, h("h2", null, title), aside && h("div", { class: "aside" }, aside)),
    ...children,
  );
}

/** @param {string} shape @param {string} title @param {ComponentChildren[]} text */
export function empty(shape, title, ...text) {
  return h(
    "div",
    { class: "empty" },
    h("span", { class: "disc", "data-tone": shape }, icon(shape)),
    h("h2", null, title),
    h("p", null, ...text),
  );
}

/**
 * An empty heading stands for the buttons. They must not be scrolled to, so on a narrow screen such a table is stacked.
 * @param {string} name @param {string[]} headings @param {{key: string, cells: ComponentChildren[]}[]} rows
 */
export function table(name, headings, rows) {
  return h(
    "div",
    { class: "scrolls", tabIndex: 0, role: "group", "aria-label": name },
    h(
      "table",
      { class: headings.includes("") ? "stacks" : undefined },
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          headings.map((heading) => h("th", { scope: "col" }, heading || h("span", { class: "unseen" }, "Actions"))),
        ),
      ),
      h(
        "tbody",
        null,
        rows.map(({ key, cells }) =>
          h(
            "tr",
            { key },
            cells.map((cell, at) => h("td", { "data-heading": headings[at] || undefined }, cell)),
          ),
        ),
      ),
    ),
  );
}

/** @param {[string, ComponentChildren][]} pairs */
export function facts(pairs) {
  return h(
    "dl",
    { class: "facts" },
    pairs.map(([name, value]) => h("div", { key: name }, h("dt", null, name), h("dd", null, value))),
  );
}

/** @param {string} title @param {string} text @param {ComponentChildren} [aside] */
export function heading(title, text, aside) {
  return h(
    "header",
    { class: "heading" },
    h("div", null, h("h1", { tabIndex: -1 }, title), h("p", { class: "muted" }, text)),
    aside,
  );
}

// Parts that are to be replaced: what to tell the vendor, and which nodes wait.
/** @import { Part, Rma, RmaBundle, RmaPage, Tile } from "#api" */
import { button, giveBack } from "./actions.js";
import { call, problemOf } from "./api.js";
import { notify } from "./dialog.js";
import { h } from "./preact.js";
import { answerAt, changed, mayAct, state } from "./store.js";
import { card, nodeName, table } from "./widgets.js";
import { capital, count, since } from "./words.js";

const RMA_LASTS_MS = 5000;

/** @param {string} name */
async function download(name) {
  try {
    /** @type {RmaBundle} */
    const { zip } = await call(`nodes/${name}/rma/bundle`, undefined, { deadline: 30_000 });
    const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(zip), (letter) => letter.charCodeAt(0))]));
    Object.assign(document.createElement("a"), { href, download: `${name}-rma.zip` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    notify(problemOf(error));
    changed();
  }
}

/** @param {string} name */
function bundle(name) {
  return (
    mayAct() && h("button", { type: "button", class: "button", onClick: () => download(name) }, "Download the bundle")
  );
}

/** @param {Tile} tile */
function ticket({ name, stateId }) {
  return button("Record a ticket", "", {
    title: `Record the vendor's ticket for ${name}`,
    text: "The node stays out of service until you return it, and pages nobody meanwhile.",
    verb: "Record",
    fields: [{ name: "number", label: "Ticket", hint: "CASE-1234" }],
    path: "tickets",
    body: { node: name, stateId },
    done: `${name} waits for its part.`,
  });
}

/** @param {Part} part */
function partRow({ kind, device, model, serial, id, place }) {
  return {
    key: `${kind} ${device}`,
    cells: [
      capital(kind),
      h("span", { class: "mono" }, device),
      model ?? "–",
      h("span", { class: "mono" }, serial ?? id ?? "–"),
      place ?? "–",
    ],
  };
}

/** @param {Tile} tile */
export function partsCard(tile) {
  /** @type {Rma | undefined} */
  const rma = answerAt(`nodes/${tile.name}/rma`, RMA_LASTS_MS).value;
  return (
    rma &&
    card(
      "For the vendor",
      h(
        "div",
        { class: "actions" },
        rma.ticket && h("b", null, `Ticket ${rma.ticket.number}`),
        bundle(tile.name),
        ticket(tile),
      ),
      rma.parts.length > 0
        ? table(
            "Parts in question",
            ["Part", "Device", "Model", "Serial number or id", "Place"],
            rma.parts.map(partRow),
          )
        : h(
            "p",
            { class: "muted padded" },
            `No fault points to one part. The node's serial number is ${rma.serial ?? "not known"}.`,
          ),
    )
  );
}

export function waitingCard() {
  /** @type {{value?: RmaPage, problem?: string}} */
  const { value: page, problem } = answerAt("rmas");
  const rows = (page?.waiting ?? []).map(({ node, since: began, ticket: number, parts, reason }) => {
    const tile = state.tiles.get(node);
    const what = parts.map((part) => `${part.kind} ${part.device} (${part.serial ?? part.id ?? "no serial number"})`);
    return {
      key: node,
      cells: [
        nodeName(node),
        since(began),
        number ?? "–",
        what.join(", ") || reason,
        h("div", { class: "actions" }, bundle(node), tile && giveBack(tile)),
      ],
    };
  });
  return card(
    "Waiting for parts",
    rows.length > 0 && count(rows.length, "node"),
    rows.length > 0
      ? table("Nodes that wait for parts", ["Node", "For", "Ticket", "Parts", ""], rows)
      : h("p", { class: "muted padded" }, page ? "No node waits for a part." : (problem ?? "Loading…")),
  );
}

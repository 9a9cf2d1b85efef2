// What an admin can do from the page. A viewer gets no buttons, and the collector would refuse them.
// Each request names what was shown, and is refused if that has changed since.
/** @import { HoldView, Overview, Tile } from "#api" */
/** @import { Question } from "./dialog.js" */
import { pause } from "./attention.js";
import { ask } from "./dialog.js";
import { h } from "./preact.js";
import { mayAct, state } from "./store.js";
import { facts } from "./widgets.js";
import { clock } from "./words.js";

const MOST_FAULTS_SHOWN = 8;

/** @param {string} text @param {string} look @param {Question} question */
export function button(text, look, question) {
  return (
    mayAct() &&
    h(
      "button",
      {
        key: `${question.path} ${text}`,
        type: "button",
        class: `button ${look}`,
        disabled: state.lost,
        onClick: () => ask(question),
      },
      text,
    )
  );
}

/** @param {HoldView} hold */
function describeHold({ author, until, reason }) {
  return `${author}, until ${clock(until)}: ${reason}`;
}

/** What a question is about. @param {Tile} tile @param {string} [plan] */
function shown({ faults, holds }, plan) {
  const more = faults.length > MOST_FAULTS_SHOWN ? [`and ${faults.length - MOST_FAULTS_SHOWN} more`] : [];
  /** @type {[string, string[]][]} */
  const parts = [
    [
      faults.length > 1 ? "Faults" : "Fault",
      faults.length ? [...faults.slice(0, MOST_FAULTS_SHOWN), ...more] : ["none is open now"],
    ],
    ["Plan", plan ? [plan] : []],
    ["On hold", holds.map(describeHold)],
  ];
  return facts(
    parts.filter(([, lines]) => lines.length).map(([name, lines]) => [name, lines.map((line) => h("p", null, line))]),
  );
}

/** @param {Tile} tile */
export function approve(tile) {
  const { name, proposal, stateId } = tile;
  const alone = proposal?.inIncident;
  return (
    proposal &&
    button(alone ? "Repair separately" : "Approve", alone ? "" : "primary", {
      title: alone ? `Repair ${name} separately from its incident?` : `Approve the plan for ${name}?`,
      text: [
        shown(tile, proposal.steps),
        proposal.paused && h("p", null, `The plan cannot begin yet, because ${pause(tile)}.`),
        h("p", null, "Running jobs finish first. If the node's faults change, you are asked again."),
      ],
      verb: "Approve",
      path: "approvals",
      body: { node: name, plan: proposal.plan, stateId },
      done: `The plan for ${name} is approved.`,
    })
  );
}

/** @param {Tile} tile */
export function reject(tile) {
  const { name, proposal, stateId } = tile;
  return (
    proposal &&
    !proposal.inIncident &&
    button("Reject", "", {
      title: `Reject the plan for ${name}?`,
      text: [
        shown(tile, proposal.steps),
        h(
          "p",
          null,
          "Rackmedic leaves the plan's faults alone until they clear and come back. A node that is draining returns to service. If its repairs have begun, it is quarantined.",
        ),
      ],
      verb: "Reject",
      path: "rejections",
      body: { nodes: name, plan: proposal.plan, stateId },
      done: `The plan for ${name} is rejected.`,
      grave: true,
    })
  );
}

/** @param {Tile} tile */
export function giveBack(tile) {
  const { name, holds, stateId } = tile;
  const ending = holds.filter((each) => !each.onNode).length;
  return button("Return", "primary", {
    title: `Return ${name} to service?`,
    text: [
      shown(tile),
      h(
        "p",
        null,
        "Do this once the fault is fixed. The node's GPUs and links are tested, and it takes jobs again only if they pass.",
      ),
      ending > 0 &&
        h("p", null, ending > 1 ? "Release the other holds first: a return ends only one." : "The hold ends."),
    ],
    verb: "Test and return",
    path: "returns",
    body: { nodes: name, stateId },
    done: `${name} is being tested.`,
  });
}

/** @param {Tile} tile */
export function acknowledge(tile) {
  const { name, stateId } = tile;
  return button("Waits for a part", "", {
    title: `Mark ${name} as waiting for a part?`,
    text: [
      shown(tile),
      h(
        "p",
        null,
        "It stays out of service until you return it. Meanwhile it pages nobody, and does not count towards the limit on nodes out of service.",
      ),
    ],
    verb: "Acknowledge",
    fields: [{ name: "reason", label: "Reason", hint: "The part, or the ticket's number" }],
    path: "acknowledgements",
    body: { nodes: name, stateId },
    done: `${name} is marked as waiting for a part.`,
  });
}

/** @param {string} [name] without one, it asks for a hostlist */
export function drain(name) {
  return button(name ? "Drain" : "Drain nodes", "", {
    title: name ? `Take ${name} out of service` : "Take nodes out of service",
    text: `Running jobs finish, and no new one starts until you return the node. The limit on nodes out of service does not stop this; it has room for ${Math.max(0, state.overview?.placesLeft ?? 0)} now.`,
    verb: "Drain",
    fields: [
      ...(name ? [] : [{ name: "nodes", label: "Nodes", hint: "gpu[01-16]" }]),
      { name: "reason", label: "Reason", hint: "The scheduler shows it too" },
    ],
    path: "drains",
    body: { nodes: name },
    done: "The drain has begun.",
    grave: true,
  });
}

/** @param {Tile} tile */
export function tryAgain(tile) {
  const { name, stateId } = tile;
  return button("Try again", "", {
    title: `Try to repair ${name} again?`,
    text: [shown(tile), h("p", null, "The count of repair attempts is reset, so repairs may begin at once.")],
    verb: "Try again",
    path: "releases",
    body: { nodes: name, stateId },
    done: `${name} may be repaired again.`,
  });
}

/** @param {string} [name] without one, it asks for a hostlist */
export function hold(name) {
  return button(name ? "Hold" : "New hold", name ? "" : "primary", {
    title: name ? `Put ${name} on hold` : "Put nodes on hold",
    text: "During a hold, Rackmedic makes no repairs and pages nobody. A hold does not drain a node, and does not lift a drain. Holds that a node has already stay beside it.",
    verb: "Hold",
    fields: [
      ...(name ? [] : [{ name: "nodes", label: "Nodes", hint: "gpu[01-16]" }]),
      { name: "reason", label: "Reason", hint: "Shown to other operators" },
      { name: "duration", label: "For", value: "4h" },
    ],
    path: "holds",
    body: { nodes: name },
    done: "The hold is in force.",
  });
}

/** @param {string} nodes a hostlist @param {HoldView} hold */
export function release(nodes, hold) {
  return button("Release", "", {
    title: `End ${hold.author}'s hold on ${nodes}?`,
    text: [
      facts([["Hold", describeHold(hold)]]),
      h(
        "p",
        null,
        "Any other hold stays. The count of repair attempts is reset, so on a node with no other hold repairs may begin at once.",
      ),
    ],
    verb: "Release",
    path: "releases",
    body: { nodes, hold: hold.id },
    done: `That hold on ${nodes} has ended.`,
  });
}

/** @param {Overview["automation"]} automation */
export function stopSwitch({ stopped, author, reason, since }) {
  return stopped
    ? button("Resume automation", "primary", {
        title: "Resume automation?",
        text: [
          facts([["Stopped by", reason ? `${author}: ${reason}` : author]]),
          h("p", null, "Drains and repairs that were waiting go ahead, within the limits."),
        ],
        verb: "Resume",
        path: "automation",
        body: { stopped: false, since },
        done: "Automation is running.",
      })
    : button("Stop automation", "stop", {
        title: "Stop all automation?",
        text: "Nothing is drained, repaired or returned until someone resumes it. A repair that is already running will finish.",
        verb: "Stop",
        fields: [{ name: "reason", label: "Reason", hint: "Shown to other operators", optional: true }],
        path: "automation",
        body: { stopped: true },
        done: "Automation is stopped.",
        grave: true,
      });
}

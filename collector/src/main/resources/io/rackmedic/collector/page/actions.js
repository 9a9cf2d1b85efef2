// What an admin can do from the page. A viewer gets no buttons, and the collector would refuse them.
/** @import { Tile } from "#api" */
/** @import { Question } from "./dialog.js" */
import { ask } from "./dialog.js";
import { h } from "./preact.js";
import { mayAct, state } from "./store.js";
import { facts } from "./widgets.js";

/** @param {string} text @param {string} look @param {Question} question */
function button(text, look, question) {
  return (
    mayAct() &&
    h(
      "button",
      {
        key: question.path,
        type: "button",
        class: `button ${look}`,
        disabled: state.lost,
        onClick: () => ask(question),
      },
      text,
    )
  );
}

/** The plan's id goes along, so that a plan that has changed since it was shown is refused. @param {Tile} tile */
export function approve({ name, proposal, fault, status }) {
  const alone = status === "incident";
  return (
    proposal &&
    button(alone ? "Repair separately" : "Approve", alone ? "" : "primary", {
      title: alone ? `Repair ${name} separately from its incident?` : `Approve the plan for ${name}?`,
      text: [
        facts([
          ["Fault", fault ?? "none is open now"],
          ["Plan", proposal.steps],
        ]),
        h("p", null, "Running jobs finish first. If the node's faults change, you are asked again."),
      ],
      verb: "Approve",
      path: "approvals",
      body: { node: name, plan: proposal.plan },
      done: `The plan for ${name} is approved.`,
    })
  );
}

/** @param {Tile} tile */
export function reject({ name, proposal, status }) {
  return (
    proposal &&
    status !== "incident" &&
    button("Reject", "", {
      title: `Reject the plan for ${name}?`,
      text: "Rackmedic leaves this fault alone until it clears and comes back. A node that is draining returns to service. If its repairs have begun, it is quarantined.",
      verb: "Reject",
      path: "rejections",
      body: { nodes: name },
      done: `The plan for ${name} is rejected.`,
      grave: true,
    })
  );
}

/** @param {string} name */
export function giveBack(name) {
  return button("Return", "primary", {
    title: `Return ${name} to service?`,
    text: "Do this once the fault is fixed. The node's hold ends, and its GPUs and links are tested. It takes jobs again only if they pass.",
    verb: "Test and return",
    path: "returns",
    body: { nodes: name },
    done: `${name} is being tested.`,
  });
}

/** @param {string} name */
export function acknowledge(name) {
  return button("Waits for a part", "", {
    title: `Mark ${name} as waiting for a part?`,
    text: "It stays out of service until you return it. Meanwhile it pages nobody, and does not count towards the limit on nodes out of service.",
    verb: "Acknowledge",
    fields: [{ name: "reason", label: "Reason", hint: "The part, or the ticket's number" }],
    path: "acknowledgements",
    body: { nodes: name },
    done: `${name} is marked as waiting for a part.`,
  });
}

/** @param {string} [name] without one, it asks for a hostlist */
export function hold(name) {
  return button(name ? "Hold" : "New hold", name ? "" : "primary", {
    title: name ? `Put ${name} on hold` : "Put nodes on hold",
    text: "During a hold, Rackmedic makes no repairs and pages nobody. A hold does not drain a node, and does not lift a drain.",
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

/** @param {string} nodes a hostlist @param {string} [text] */
export function release(nodes, text = "Release") {
  return button(text, "", {
    title: `Release ${nodes}?`,
    text: "The hold ends and the count of repair attempts is reset, so repairs may begin at once. A hold that was set with --here must be ended on the node.",
    verb: "Release",
    path: "releases",
    body: { nodes },
    done: `Released ${nodes}.`,
  });
}

/** @param {boolean} stopped */
export function stopSwitch(stopped) {
  return stopped
    ? button("Resume automation", "primary", {
        title: "Resume automation?",
        text: "Drains and repairs that were waiting go ahead, within the limits.",
        verb: "Resume",
        path: "automation",
        body: { stopped: false },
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

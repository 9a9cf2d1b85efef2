// What surrounds every view: the bar, the fleet-wide warnings, and signing in.
/** @import { Overview } from "#api" */
/** @import { ComponentChildren } from "./preact.js" */
import { stopSwitch } from "./actions.js";
import { fleetTroubles } from "./attention.js";
import { awaitingApproval } from "./lists.js";
import { runbook } from "./needs.js";
import { h } from "./preact.js";
import { changed, signIn, signOut, state } from "./store.js";
import { isDark, switchTheme } from "./theme.js";
import { icon } from "./widgets.js";
import { clock, duration, since } from "./words.js";

function brand() {
  return h("a", { class: "brand", href: "#/" }, h("img", { src: "page/icon.svg", alt: "" }), "Rackmedic");
}

/** @param {Overview} overview @param {string} view */
export function bar(overview, view) {
  /** @type {[string, string, number, boolean][]} path, name, count, and whether that needs a person */
  const places = [
    ["", "Fleet", 0, false],
    ["approvals", "Approvals", awaitingApproval().length, true],
    ["incidents", "Incidents", overview.incidents.length, true],
    ["job", "Jobs", 0, false],
    ["holds", "Holds", [...state.tiles.values()].filter((tile) => tile.hold).length, false],
    ["maintenance", "Maintenance", 0, false],
    ["report", "Report", 0, false],
    ["settings", "Settings", 0, false],
  ];
  return h(
    "header",
    { class: "bar" },
    h(
      "button",
      { type: "button", class: "button skip", onClick: () => document.querySelector("h1")?.focus() },
      "Skip to the content",
    ),
    brand(),
    h(
      "nav",
      { "aria-label": "Views" },
      places.map(([path, name, number, urgent]) =>
        h(
          "a",
          { href: `#/${path}`, "aria-current": path === view ? "page" : undefined },
          name,
          number > 0 && h("span", { class: urgent ? "tally" : "tally mild" }, number),
        ),
      ),
    ),
    h(
      "div",
      { class: "actions" },
      h(
        "span",
        { class: "live toned", "data-tone": state.lost ? "failed" : "healthy" },
        state.lost ? icon("failed") : h("span", { class: "pulse" }),
        state.lost ? "Disconnected" : "Live",
      ),
      stopSwitch(overview.automation),
      h(
        "button",
        {
          type: "button",
          class: "button quiet",
          "aria-label": isDark() ? "Use the light theme" : "Use the dark theme",
          onClick: () => {
            switchTheme();
            changed();
          },
        },
        icon(isDark() ? "sun" : "away"),
      ),
      h("span", { class: "muted caller" }, `${overview.caller.name} · ${overview.caller.role}`),
      h("button", { type: "button", class: "button quiet", onClick: () => signOut("") }, "Sign out"),
    ),
  );
}

/** For a job's owner, who can see nothing else. */
export function ownersBar() {
  return h("header", { class: "bar" }, brand());
}

/** @param {string} shape @param {string} title @param {string} text @param {ComponentChildren} [aside] */
function banner(shape, title, text, aside) {
  return h(
    "div",
    { key: title, class: "banner", "data-tone": shape },
    icon(shape),
    h("p", null, h("b", { role: "alert" }, title), " ", text),
    aside,
  );
}

/** @param {Overview} overview */
export function banners({ automation, now }) {
  if (state.lost) {
    return banner(
      "failed",
      "The collector does not answer.",
      `This is how things stood at ${clock(now)}, ${duration(performance.now() - state.heardAt)} ago. Trying again.`,
    );
  }
  return [
    ...fleetTroubles().map(({ title, text, alert }) => banner("failed", title, text, runbook(alert))),
    automation.stopped &&
      banner(
        "degraded",
        "Automation is stopped.",
        `${automation.author} stopped it ${since(automation.since ?? now)} ago${automation.reason ? `: ${automation.reason}` : "."}`,
      ),
  ];
}

/** @param {SubmitEvent} event */
function submitToken(event) {
  event.preventDefault();
  const token = String(new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)).get("token")).trim();
  if (/^[0-9a-f]{64}$/.test(token)) {
    signIn(token);
  } else {
    state.signInProblem = token.startsWith("join1.")
      ? "That is a join token, which is for agents."
      : "A token is 64 letters and digits.";
  }
  changed();
}

/** @param {HTMLInputElement | null} input */
function focus(input) {
  queueMicrotask(() => input?.focus());
}

export function signInForm() {
  return h(
    "main",
    { class: "gate" },
    h(
      "form",
      { class: "card", onSubmit: submitToken },
      brand(),
      h("h1", null, "Sign in"),
      h(
        "label",
        null,
        "Token",
        h("input", { name: "token", type: "password", required: true, autocomplete: "off", ref: focus }),
      ),
      state.signInProblem && h("p", { class: "problem", role: "alert" }, state.signInProblem),
      h("button", { class: "button primary" }, "Sign in"),
      h(
        "p",
        { class: "muted" },
        "The admin token is in the file ",
        h("code", null, "admin.token"),
        " in the collector's data folder. For a read-only token, run ",
        h("code", null, "rackmedic token create viewer NAME"),
        ".",
      ),
    ),
  );
}

export function connecting() {
  return h(
    "main",
    { class: "gate" },
    h(
      "div",
      { class: "card", role: "status" },
      brand(),
      h("h1", null, state.lost ? "The collector does not answer" : "Connecting…"),
      state.lost && h("p", { class: "muted" }, "Trying again."),
    ),
  );
}

// What the collector runs under, reloading that, and who gets notices.
/** @import { Reload, SettingsView, SettingsViewReceiver, SettingsViewTested } from "#api" */
import { button } from "./actions.js";
import { h } from "./preact.js";
import { answerAt } from "./store.js";
import { badge, card, empty, facts, heading, table } from "./widgets.js";
import { capital, clock, label } from "./words.js";

function reload() {
  return button("Reload", "primary", {
    title: "Read the collector's settings again?",
    text: "What has changed in its file is in force at once. If the file has a mistake, the old settings stay.",
    verb: "Reload",
    path: "reloads",
    body: {},
    done: (/** @type {Reload} */ answer) =>
      answer.mistake ? "The file has a mistake, so nothing has changed." : "The settings were reloaded.",
  });
}

function testNotices() {
  return button("Send a test", "", {
    title: "Send each receiver a message?",
    text: "It says that it is a test, and who sent it.",
    verb: "Send",
    path: "notices/tests",
    body: {},
    done: (/** @type {SettingsViewTested} */ { problems }) =>
      Object.entries(problems)
        .map(([name, problem]) => `${name}: ${problem}.`)
        .join(" ") || "Each receiver took the message.",
  });
}

/** @param {Reload} reload */
function lastReload({ at, author, changed, needRestart, mistake }) {
  return card(
    "Last reload",
    mistake
      ? badge("failed", "Refused")
      : needRestart.length > 0
        ? badge("degraded", "Partly in force")
        : badge("healthy", "In force"),
    h(
      "div",
      { class: "padded summary" },
      facts([
        ["When", `${clock(at)}, by ${author}`],
        ["Changed", changed.join(", ") || "Nothing"],
        ["Needs a restart", needRestart.join(", ") || "Nothing"],
      ]),
      mistake && h("p", { class: "problem" }, mistake),
    ),
  );
}

/** @param {SettingsViewReceiver} receiver */
function receiverRow({ name, format, events, lastSentAt, problem }) {
  return {
    key: name,
    cells: [
      h("b", null, name),
      format,
      events.join(", "),
      lastSentAt ? clock(lastSentAt) : "–",
      problem ? [badge("failed", "Failing"), " ", capital(problem)] : "–",
    ],
  };
}

export function settingsView() {
  /** @type {{value?: SettingsView, problem?: string}} */
  const { value, problem } = answerAt("settings");
  return [
    heading(
      "Settings",
      "They are in the collector's file. Change them there, and then reload.",
      h("div", { class: "actions" }, reload()),
    ),
    value
      ? [
          card(
            "Automation",
            null,
            h(
              "div",
              { class: "padded" },
              facts([
                ["Level", label(value.automation)],
                ["Overrides", value.overrides],
              ]),
            ),
          ),
          value.lastReload && lastReload(value.lastReload),
          card(
            "Notices",
            value.receivers.length > 0 && testNotices(),
            value.receivers.length > 0
              ? table(
                  "Receivers",
                  ["Receiver", "Format", "Events", "Last sent", "Problem"],
                  value.receivers.map(receiverRow),
                )
              : h("p", { class: "muted padded" }, "No receiver is set under 'notices'."),
          ),
        ]
      : empty("search", problem ? "No answer" : "Loading…", problem),
  ];
}

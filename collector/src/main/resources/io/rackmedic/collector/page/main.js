// Draws the view that the address names, whenever anything has changed.
import { address, takeToken } from "./address.js";

import { closeDialog, dialog } from "./dialog.js";
import { fleetView } from "./fleet.js";
import { jobView } from "./job.js";
import { approvalsView, holdsView, incidentsView } from "./lists.js";
import { maintenanceView, rolloutView } from "./maintenance.js";
import { countMatters } from "./needs.js";
import { nodeView } from "./node.js";
import { Fragment, h, render } from "./preact.js";
import { reportView } from "./report.js";
import { settingsView } from "./settings.js";
import { banners, bar, connecting, ownersBar, signInForm } from "./shell.js";
import { follow, refresh, signIn, state } from "./store.js";
import { empty } from "./widgets.js";
import { label } from "./words.js";

/** @param {import("./address.js").Address} address */
function viewAt({ view, node, query }) {
  switch (view) {
    case "":
      return fleetView(query);
    case "nodes":
      return nodeView(node);
    case "approvals":
      return approvalsView();
    case "holds":
      return holdsView();
    case "incidents":
      return incidentsView();
    case "job":
      return jobView(query);
    case "maintenance":
      return maintenanceView();
    case "rollouts":
      return rolloutView(node);
    case "report":
      return reportView(query);
    case "settings":
      return settingsView();
    default:
      return empty("search", "No such page", h("a", { href: "#/" }, "Show the fleet"));
  }
}

function draw() {
  const { overview } = state;
  const at = address();
  const matters = countMatters();
  document.title = `${state.lost ? "(disconnected) " : matters ? `(${matters}) ` : ""}${at.node || label(at.view || "fleet")} · Rackmedic`;
  const page =
    at.view === "job" && at.query.has("key")
      ? h(Fragment, null, ownersBar(), h("main", null, h("div", { class: "view" }, jobView(at.query))))
      : !state.token
        ? signInForm()
        : !overview
          ? connecting()
          : h(
              Fragment,
              null,
              bar(overview, at.view),
              h(
                "main",
                null,
                h("div", { class: "banners" }, banners(overview)),
                h("div", { key: `${at.view}/${at.node}`, class: state.lost ? "view stale" : "view" }, viewAt(at)),
              ),
              dialog(),
            );
  render(page, document.getElementById("app") ?? document.body);
}

function arrive() {
  const token = takeToken();
  if (token) {
    signIn(token);
  }
  draw();
}

addEventListener("hashchange", () => {
  closeDialog();
  state.job = null;
  state.answers.clear();
  arrive();
  scrollTo(0, 0);
  document.querySelector("h1")?.focus({ preventScroll: true });
  refresh();
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target instanceof Element && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    if (address().view) {
      history.pushState(null, "", "#/");
      draw();
    }
    document.getElementById("search")?.focus();
  }
});

arrive();
follow(draw);

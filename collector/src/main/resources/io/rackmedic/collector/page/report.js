// Availability, and where the lost time went.
/** @import { FleetReport, FleetReportDay, FleetReportLoss } from "#api" */
/** @import { ComponentChildren } from "./preact.js" */
import { jobLink } from "./address.js";
import { h } from "./preact.js";
import { answerAt } from "./store.js";
import { card, empty, facts, heading, nodeName, table } from "./widgets.js";
import { clock, count, duration } from "./words.js";

const LASTS_MS = 30_000;
const WIDEST_DAY_PX = 96;
const HOUR_MS = 3_600_000;
const RANGES = { "1d": "Day", "7d": "Week", "30d": "30 days", "90d": "90 days", "365d": "Year" };

/** @type {["job" | "work" | "person" | "part", string, string][]} the word, the tone and the name of each */
const PHASES = [
  ["job", "draining", "Waiting for a job"],
  ["work", "healthy", "Being repaired, upgraded or tested"],
  ["person", "degraded", "Waiting for a person"],
  ["part", "unknown", "Waiting for a part"],
];

/** @param {number} hours */
function figure(hours) {
  return hours.toLocaleString("en", { maximumFractionDigits: hours < 10 ? 2 : 0 });
}

/** @param {number | undefined} hours */
function time(hours) {
  return hours === undefined ? "–" : duration(hours * HOUR_MS);
}

/** @param {FleetReport} report */
function headline({ availability = 0, lostGpuHours, failures, jobsHit }) {
  return facts([
    ["Availability", `${(Math.floor(availability * 10_000) / 100).toFixed(2)}%`],
    ["GPU-hours lost", figure(lostGpuHours)],
    ["Failures", failures.began.toLocaleString("en")],
    ["Between failures, fleet", time(failures.fleetHoursBetween)],
    ["Between failures, node", time(failures.nodeHoursBetween)],
    ["Median time to repair", time(failures.medianHoursToRepair)],
    ["Healed alone", `${failures.healedAlone} of ${failures.ended}`],
    ["Jobs hit", jobsHit.toLocaleString("en")],
  ]);
}

/** @param {FleetReportDay[]} days */
function byDay(days) {
  const total = (/** @type {FleetReportDay} */ day) => day.job + day.work + day.person + day.part;
  const most = Math.max(...days.map(total));
  const width = { maxWidth: `${days.length * WIDEST_DAY_PX}px` };
  const worst = days.find((day) => total(day) === most);
  return h(
    "div",
    { class: "padded days" },
    h("p", { class: "muted" }, `The worst day was ${worst?.day}, with ${figure(most)} GPU-hours.`),
    h(
      "div",
      { class: "columns", style: width, role: "img", "aria-label": "GPU-hours lost on each day, by phase" },
      days.map((day) =>
        h(
          "div",
          { key: day.day, title: `${day.day}: ${figure(total(day))} GPU-hours` },
          PHASES.map(([word, tone]) =>
            h("span", { "data-tone": tone, style: { height: `${(100 * day[word]) / (most || 1)}%` } }),
          ),
        ),
      ),
    ),
    h(
      "div",
      { class: "ends muted", style: width },
      h("span", null, days[0]?.day),
      days.length > 1 && h("span", null, days.at(-1)?.day),
    ),
    h(
      "ul",
      { class: "keys" },
      PHASES.map(([word, tone, name]) => h("li", { key: word }, h("span", { "data-tone": tone }), name)),
    ),
  );
}

/**
 * @param {string} title @param {string} column @param {FleetReportLoss[]} losses
 * @param {(name: string) => ComponentChildren} show @param {(name: string) => string} [toneOf] with it, no failures are shown
 */
function ranking(title, column, losses, show, toneOf) {
  const most = Math.max(...losses.map((loss) => loss.gpuHours)) || 1;
  const rows = losses.map(({ name, gpuHours, failures }) => ({
    key: name,
    cells: [
      show(name),
      h(
        "div",
        { class: "measure" },
        h("span", { "data-tone": toneOf?.(name) ?? "silent", style: { width: `${(70 * gpuHours) / most}%` } }),
        figure(gpuHours),
      ),
      ...(toneOf ? [] : [failures]),
    ],
  }));
  return card(
    title,
    null,
    rows.length > 0
      ? table(`${title}, in figures`, [column, "GPU-hours lost", ...(toneOf ? [] : ["Failures"])], rows)
      : h("p", { class: "muted padded" }, "None in this time."),
  );
}

/** @param {FleetReport} report */
function jobs({ latestJobs, jobsHit }) {
  const rows = latestJobs.map(({ job, node, cause, at }) => ({
    key: job,
    cells: [h("a", { class: "name", href: jobLink(job) }, job), nodeName(node), cause, clock(at)],
  }));
  return (
    rows.length > 0 &&
    card(
      "Jobs that were hit",
      rows.length < jobsHit && `The latest ${rows.length}`,
      table("Jobs", ["Job", "Node", "Cause", "When"], rows),
    )
  );
}

/** @param {FleetReport} report */
function parts(report) {
  const phase = (/** @type {string} */ name) => PHASES.find(([word]) => word === name) ?? [name, "silent", name];
  return [
    card(
      "Summary",
      `${count(report.nodes, "node")}, from ${clock(report.since)} to ${clock(report.until)}`,
      h("div", { class: "padded headline" }, headline(report)),
    ),
    report.lostGpuHours > 0 && card("Lost on each day", "In UTC", byDay(report.days)),
    h(
      "div",
      { class: "split halves" },
      ranking("By cause", "Cause", report.causes, (name) => name),
      ranking(
        "By phase",
        "Phase",
        report.phases,
        (name) => phase(name)[2],
        (name) => phase(name)[1],
      ),
    ),
    h(
      "div",
      { class: "split halves" },
      ranking("Worst nodes", "Node", report.worstNodes, nodeName),
      ranking("Worst parts", "Part", report.worstParts, (name) => h("span", { class: "mono" }, name)),
    ),
    jobs(report),
    card(
      "Definitions",
      null,
      h(
        "div",
        { class: "padded summary muted" },
        report.definitions.map((text) => h("p", null, text)),
      ),
    ),
  ];
}

/** @param {URLSearchParams} query */
export function reportView(query) {
  const range = new URLSearchParams({ since: "30d", ...Object.fromEntries(query) });
  /** @type {{value?: FleetReport, problem?: string}} */
  const { value, problem } = answerAt(`report?${range}`, LASTS_MS);
  const choices = Object.entries(RANGES).map(([since, name]) =>
    h(
      "a",
      { class: since === range.get("since") ? "button primary" : "button", href: `#/report?since=${since}` },
      name,
    ),
  );
  return [
    heading("Report", "Availability, and where the lost time went.", h("div", { class: "actions" }, choices)),
    value?.availability !== undefined
      ? parts(value)
      : empty("search", value ? "Nothing was recorded in that time" : problem ? "No report" : "Loading…", problem),
  ];
}

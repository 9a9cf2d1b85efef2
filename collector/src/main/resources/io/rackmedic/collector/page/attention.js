// What needs a person. The title, the banners, the lists, the filter and the map all go by this.
/** @import { Tile } from "#api" */
import { state } from "./store.js";
import { count } from "./words.js";

/** @param {Tile} tile */
export function awaitsApproval(tile) {
  return tile.proposal !== undefined && !tile.proposal.inIncident;
}

/** Whether the node is a matter of its own, apart from any incident. @param {Tile} tile */
export function callsForPerson(tile) {
  return tile.summons !== undefined || awaitsApproval(tile);
}

/** @param {Tile} tile */
export function needsPerson(tile) {
  return callsForPerson(tile) || tile.statuses.includes("incident");
}

/** Whether a treatment or a repair waits for a trouble of the whole fleet. @param {Tile} tile */
export function isPaused(tile) {
  return tile.guard === "stopped" || tile.guard === "scheduler-down";
}

/** @param {Tile} tile one that is paused */
export function pause(tile) {
  return tile.guard === "stopped" ? "automation is stopped" : "Rackmedic waits for the scheduler";
}

/** @typedef {{name: string, title: string, text: string, todo: string, alert: string}} Trouble */

/** What keeps Rackmedic from seeing or repairing the fleet as a whole. @returns {Trouble[]} */
export function fleetTroubles() {
  const { overview, tiles } = state;
  const expected = [...tiles.values()].filter((tile) => tile.status !== "away" && tile.status !== "held");
  const silent = expected.filter((tile) => !tile.up).length;
  return [
    silent > expected.length / 2 && {
      name: "Silent fleet",
      title: "Most of the fleet is silent.",
      text: `${silent.toLocaleString("en")} of ${count(expected.length, "node")} do not report, so their faults go unseen.`,
      todo: "Check the network to the collector's agent port, then the nodes' power.",
      alert: "FleetSilent",
    },
    overview?.storeUp === false && {
      name: "Database",
      title: "The collector cannot write to its database.",
      text: "Nothing is repaired until it can.",
      todo: "Free space on the disk of the collector's data folder, or bring its PostgreSQL back.",
      alert: "StoreDown",
    },
    overview?.schedulerUp === false && {
      name: "Scheduler",
      title: "The scheduler does not answer.",
      text: "Nothing is drained or repaired until it does.",
      todo: "Read the scheduler's error in the collector's log, and fix its cause.",
      alert: "SchedulerDown",
    },
  ].filter((trouble) => trouble !== false);
}

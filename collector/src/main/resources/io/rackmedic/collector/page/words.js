// Numbers, times and the collector's words, as people read them.
import { now } from "./store.js";

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The two largest units. @param {number} millis */
export function duration(millis) {
  const seconds = Math.max(0, Math.round(millis / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 24) {
    return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  }
  return hours > 0 ? `${hours} h ${minutes % 60} min` : minutes > 0 ? `${minutes} min` : `${seconds} s`;
}

/** @param {string} moment */
export function since(moment) {
  return duration(now() - Date.parse(moment));
}

/** In the reader's time zone, with the day unless it is today. @param {string | number} moment */
export function clock(moment) {
  const at = new Date(moment);
  const today = at.toDateString() === new Date(now()).toDateString();
  return at.toLocaleString(
    undefined,
    today ? { timeStyle: "medium", hourCycle: "h23" } : { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" },
  );
}

/** As in "In service" for in-service. @param {string} word */
export function label(word) {
  return capital(word.replaceAll("-", " "));
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number | undefined} value @param {string} unit @param {number} [scale] */
export function amount(value, unit, scale = 1) {
  return value === undefined ? "–" : `${Math.round(value * scale).toLocaleString("en")}${unit}`;
}

// Which nodes the text in the search box stands for.
/** @import { Tile } from "#api" */
import { inHostlist } from "./hostlist.js";

/** Finds the text as whole words and numbers, so that r1 is neither r10 nor worker1. @param {string} text */
function whole(text) {
  const before = /^\d/.test(text) ? "(?<!\\d)0*" : /^[a-z]/.test(text) ? "(?<![a-z])" : "";
  const after = /\d$/.test(text) ? "(?!\\d)" : /[a-z]$/.test(text) ? "(?![a-z])" : "";
  return new RegExp(before + text.replace(/[^\w]/g, "\\$&") + after, "i");
}

/**
 * Part of a word or a number counts only if no node has the whole, as while a name is being typed.
 * @param {Tile[]} tiles @param {string} typed
 */
export function search(tiles, typed) {
  const text = typed.trim().toLowerCase();
  if (!text) {
    return { tiles, partly: false };
  }
  const fields = (/** @type {Tile} */ tile) => [tile.name, tile.rack ?? "", ...tile.faults];
  const listed = inHostlist(text);
  const form = whole(text);
  const found = tiles.filter((tile) => listed(tile.name) || fields(tile).some((field) => form.test(field)));
  return found.length > 0
    ? { tiles: found, partly: false }
    : { tiles: tiles.filter((tile) => fields(tile).some((field) => field.toLowerCase().includes(text))), partly: true };
}

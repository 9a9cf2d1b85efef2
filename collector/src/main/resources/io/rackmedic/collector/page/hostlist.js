// Slurm's notation for many nodes, as in gpu[001-004,010],login1.

/**
 * Whether a name is in the list. Nothing is expanded, so no range is too large.
 * @param {string} hostlist
 * @returns {(name: string) => boolean}
 */
export function inHostlist(hostlist) {
  const items = (hostlist.match(/(?:\[[^\]]*\]|[^\s,[])+/g) ?? []).map((item) => {
    const parts = item.split(/\[([^\]]*)\]/);
    const literal = (/** @type {string} */ text) => text.replace(/[^\w]/g, "\\$&");
    return {
      form: new RegExp(`^${parts.map((part, at) => (at % 2 ? "(\\d+)" : literal(part))).join("")}$`, "i"),
      ranges: parts
        .filter((_, at) => at % 2)
        .map((part) => part.split(",").map((range) => range.split("-").map(Number))),
    };
  });
  return (name) =>
    items.some(({ form, ranges }) =>
      form
        .exec(name)
        ?.slice(1)
        .map(Number)
        .every((number, at) => ranges[at]?.some(([first = 0, last = first]) => number >= first && number <= last)),
    );
}

/** @param {string[]} names */
export function compress(names) {
  /** @type {Map<string, string[][]>} runs of numbers, by what comes before them */
  const stems = new Map();
  const plain = [];
  for (const name of names) {
    const [, stem, number] = /^(.*\D)(\d{1,9})$/.exec(name) ?? [];
    if (stem === undefined || number === undefined) {
      plain.push(name);
      continue;
    }
    const runs = stems.get(stem) ?? [];
    const run = runs.at(-1);
    if (run && String(Number(run.at(-1)) + 1).padStart(run[0]?.length ?? 0, "0") === number) {
      run.push(number);
    } else {
      runs.push([number]);
    }
    stems.set(stem, runs);
  }
  const lists = [...stems].map(([stem, runs]) => {
    const ranges = runs.map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0])).join(",");
    return /[-,]/.test(ranges) ? `${stem}[${ranges}]` : stem + ranges;
  });
  return [...lists, ...plain].join(",");
}

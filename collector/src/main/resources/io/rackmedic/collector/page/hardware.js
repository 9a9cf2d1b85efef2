// A node's GPUs and ports.
/** @import { Measurements, NodeView, TestedPort } from "#api" */
import { h } from "./preact.js";
import { badge, card, table } from "./widgets.js";
import { amount, clock, count, label } from "./words.js";

/** Its worst fault, or what it is when it has none. @param {NodeView} node @param {(string | undefined)[]} names @param {import("./preact.js").ComponentChildren} otherwise */
function condition(node, names, otherwise) {
  const fault = node.findings.find((finding) => finding.severity !== "info" && names.includes(finding.device));
  return fault ? badge(fault.severity, `${fault.kind} ${fault.code ?? ""}`) : node.up ? otherwise : badge("unknown");
}

/** @param {NodeView} node @param {Measurements} measured */
export function gpus(node, measured) {
  const models = [...new Set(node.gpus.map((gpu) => gpu.model ?? gpu.vendor))].join(", ");
  return (
    node.gpus.length > 0 &&
    card(
      "GPUs",
      `${node.gpus.length} × ${models}`,
      table(
        "The GPUs",
        ["GPU", "State", "Temperature", "Power", "Busy", "Memory used", "Last test"],
        node.gpus.map((gpu) => {
          const now = measured.gpus.find((each) => each.pci === gpu.pci);
          const test = node.tests.find((each) => each.test === "gpu" && each.device === gpu.pci);
          return {
            key: gpu.pci,
            cells: [
              h(
                "span",
                { class: "mono", title: gpu.uuid },
                h("span", { class: "muted" }, `${gpu.index ?? "–"}  `),
                gpu.pci,
              ),
              condition(
                node,
                [gpu.pci],
                now?.celsius === undefined ? badge("unknown", "No readings") : badge("healthy"),
              ),
              amount(now?.celsius, " °C"),
              amount(now?.watts, " W"),
              amount(now?.utilization, "%", 100),
              now?.memoryUsedBytes === undefined
                ? "–"
                : `${amount(now.memoryUsedBytes, "", 2 ** -30)} of ${amount(gpu.memoryBytes, " GiB", 2 ** -30)}`,
              test ? h("span", { title: test.summary }, label(test.verdict)) : "–",
            ],
          };
        }),
      ),
    )
  );
}

/** A bar for the port, over a band for its peers, on a scale up to its rate. @param {TestedPort} port */
function bandwidth({ gbps, rateGbps, peers, test }) {
  const at = (/** @type {number} */ value) => `${Math.min(100, (100 * value) / rateGbps)}%`;
  const difference = peers ? Math.round(100 * (gbps / peers.median - 1)) : 0;
  const slow = peers !== undefined && gbps < peers.low && difference <= -5;
  const against = !peers
    ? "no peer tested"
    : Math.abs(difference) < 5
      ? "like its peers"
      : `${Math.abs(difference)}% ${difference < 0 ? "below" : "above"} its peers`;
  const details = [
    test.at && `Tested ${clock(test.at)}`,
    test.summary,
    peers && `median of ${count(peers.count, "peer")}: ${peers.median.toFixed(1)} Gb/s`,
  ];
  return h(
    "div",
    {
      class: "bandwidth",
      "data-tone": test.verdict === "failed" ? "failed" : slow || test.verdict !== "passed" ? "degraded" : "healthy",
      title: details.filter(Boolean).join(". "),
    },
    h(
      "span",
      { class: "track", "aria-hidden": true },
      h("span", { class: "own", style: { width: at(gbps) } }),
      peers && h("span", { class: "band", style: { left: at(peers.low), width: at(peers.high - peers.low) } }),
      peers && h("span", { class: "median", style: { left: at(peers.median) } }),
    ),
    h("b", null, `${gbps < 10 ? gbps.toPrecision(2) : Math.round(gbps)} Gb/s`),
    h(
      "span",
      { class: slow || test.verdict !== "passed" ? "toned" : "muted" },
      [test.verdict !== "passed" && test.verdict, against, test.facts.path === "loopback" && "in loopback"]
        .filter(Boolean)
        .join(", "),
    ),
  );
}

/** @param {NodeView} node @param {Measurements} measured */
export function ports(node, measured) {
  return (
    node.ports.length > 0 &&
    card(
      "Ports",
      measured.ports.length > 0
        ? "The band shows the bandwidth of 8 in 10 comparable ports. The mark is their median."
        : ["Test them with ", h("code", null, `rackmedic test link ${node.name}`)],
      table(
        "The ports",
        ["Port", "State", "Rate", "Flap score", "Tested bandwidth"],
        node.ports.map((port) => {
          const name = `${port.device}/${port.port}`;
          const tested = measured.ports.find((each) => each.port === name);
          const test = node.tests.find((each) => each.test === "link" && each.device === name);
          return {
            key: name,
            cells: [
              h("span", { class: "mono" }, name),
              condition(
                node,
                [name, port.device, port.pci],
                badge(port.state.startsWith("ACTIVE") ? "healthy" : "silent", label(port.state.toLowerCase())),
              ),
              amount(port.rateGbps, " Gb/s"),
              node.care?.scores[`flaps ${name}`]?.toFixed(1) ?? "–",
              tested
                ? bandwidth(tested)
                : test
                  ? `${label(test.verdict)}: ${test.summary}`
                  : h("span", { class: "muted" }, "Not tested"),
            ],
          };
        }),
      ),
    )
  );
}

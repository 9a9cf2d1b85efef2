package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.triage.paste.Keywords;
import java.util.List;
import java.util.function.Supplier;

/** The tools whose output takes several lines, with the words that show that it has begun. */
enum Tool {
  SMI_TABLE("nvidia-smi", SmiTable::new, "| NVIDIA-SMI ", "| 0000", "|   0000", "ERR!"),
  SMI_QUERY(
      "nvidia-smi",
      SmiQuery::new,
      "NVSMI LOG",
      "GPU 0000",
      "Remapped Rows",
      "Retired Pages",
      "ECC Errors",
      "Clocks Event Reasons",
      "Clocks Throttle Reasons",
      "HW Slowdown",
      "GPU Recovery Action",
      "Remapping Failure Occurred",
      "Fabric",
      "<gpu id=",
      "<ecc_errors>",
      "<remapped_rows>",
      "<retired_pages>",
      "_reasons>"),
  PORTS("rdma-ports", PortListing::new, "CA '", "hca_id:", "Infiniband device '", "Port 1:"),
  MLXLINK(
      "mlxlink",
      Mlxlink::new,
      "mlxlink -",
      "mstlink -",
      "Operational Info",
      "Module Info",
      "Troubleshooting Info",
      "Physical Counters and BER Info"),
  DCGM_TABLE("dcgmi", DcgmTable::new, "| Diagnostic  ", "-----  ", "| Fail", "| Pass"),
  DCGM_JSON("dcgmi", DcgmJson::new, DcgmJson.KEY),
  LSPCI(
      "lspci",
      Lspci::new,
      "NVIDIA Corporation",
      "Mellanox Technologies",
      "PCI bridge",
      "Control: I/O",
      "LnkCap:",
      "LnkSta:",
      "ACSCtl:");

  static final Keywords<Tool> ALL = new Keywords<>(List.of(values()), tool -> tool.starts);

  private final String source;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
  private final Supplier<OutputReader> reader;

  @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
  private final List<String> starts;

  Tool(String source, Supplier<OutputReader> reader, String... starts) {
    this.source = source;
    this.reader = reader;
    this.starts = List.of(starts);
  }

  /** Its name in the answer. */
  String source() {
    return source;
  }

  OutputReader newReader() {
    return reader.get();
  }
}

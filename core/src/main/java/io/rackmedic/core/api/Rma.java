package io.rackmedic.core.api;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Part;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code GET nodes/NAME/rma}: what a vendor asks before it replaces a part.
 *
 * @param parts those in question
 * @param inventory every GPU, adapter and cable, as last seen
 * @param faults those that are open, or that the node was taken out for
 * @param verdict why Rackmedic has given up on it
 * @param history its faults, repairs, tests and replacements, newest first
 * @param captureAt when the capture was taken that the bundle holds
 */
public record Rma(
    String node,
    Instant at,
    @Nullable String product,
    @Nullable String serial,
    Map<String, String> versions,
    @Nullable Ticket ticket,
    List<Part> parts,
    List<Part> inventory,
    List<Finding> faults,
    @Nullable String verdict,
    List<HistoryEntry> history,
    @Nullable Instant captureAt) {

  /** The body of {@code GET nodes/NAME/rma/bundle}, with the archive in Base64. */
  public record Bundle(Rma rma, String zip) {}

  /**
   * A node that waits for a part.
   *
   * @param since when it went into quarantine
   */
  public record Waiting(
      String node, Instant since, @Nullable String ticket, List<Part> parts, String reason) {}

  /** The body of {@code GET rmas}, longest wait first. */
  public record Page(List<Waiting> waiting) {}
}

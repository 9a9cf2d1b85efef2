package io.rackmedic.agent.probe;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the output of perftest, as a table or as its JSON, or of ibping, a line at a time. */
public final class LinkTestOutput {
  /** perftest's "MB/sec" is 2^20 bytes a second. */
  private static final double GBPS_PER_MIB = 8 * 0x1p20 / 1e9;

  // Quote marks, and the labels that pdsh, srun and mpirun put before each line.
  private static final Pattern PREFIX =
      Pattern.compile("^[\\s>]*+(?:\\[[\\d,]+]<std\\w+>:|[\\w.-]+: )?\\s*+");
  private static final Pattern BANNER =
      Pattern.compile(
          "(?:RDMA_(?:Write|Read)\\w*|Send|Atomic \\w+)[\\w ]{0,30}? (?:BW|Latency) Test|\\*"
              + " Waiting for client to connect");
  private static final Pattern COLUMN =
      Pattern.compile("#\\w+|[^\\s\\[\\]#][^\\[\\]#]{0,40}\\[[^]]{0,20}]");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}(?:\\.\\d{1,12})?");
  private static final Pattern JSON_FIELD =
      Pattern.compile(
          "\\b(MsgSize|BW_average|MsgRate|t_typical|t_avg)\"?\\s*:\\s*\"?(" + NUMBER + ")");
  private static final Pattern PACKETS =
      Pattern.compile("(\\d{1,18}) packets transmitted, (\\d{1,18}) received");
  private static final Pattern ROUND_TRIP =
      Pattern.compile("rtt min/avg/max = [\\d.]+/(" + NUMBER + ")/");
  private static final Pattern LINK_PROBLEM =
      Pattern.compile(
          "Completion with error|Failed status \\d+|Failed to complete run_iter|Poll send CQ"
              + " error|Port number \\d+ state is|Did not get Message for");
  private static final Pattern SETUP_PROBLEM =
      Pattern.compile(
          "Couldn't connect to \\S+:\\d+|Couldn't (?:listen to port|get context for|create IB"
              + " resources|allocate MR|read remote address|set the link layer)|Failed to modify"
              + " QP|Unable to Connect the HCA|Unable to (?:init the socket connection|find the"
              + " Infiniband|perform rdma_client|open file descriptor for socket)|Failed to"
              + " exchange dat|Failed to negotiate parameters|IB device \\S+ not found|Did not"
              + " detect devices|ethernet_read_keys: |Unexpected CM event|ibping: iberror");

  private record Row(long bytes, @Nullable Double gbps, @Nullable Double usec) {}

  private final Map<String, Double> jsonFields = new HashMap<>();
  private @Nullable String tool;
  private List<String> columns = List.of();
  private @Nullable Row largest;
  private @Nullable String problem;
  private boolean blamesLink;
  private boolean untimed;

  /** A quick test, for a file too long to look at every line. */
  public boolean isOfInterest(String line) {
    return tool != null || line.contains("ibping");
  }

  /** As quick a test, for output that begins far into another log. */
  public static boolean mayBeginAt(String line) {
    return line.contains("BW Test")
        || line.contains("Latency Test")
        || line.contains("ibping statistics");
  }

  public void take(String raw) {
    String line = PREFIX.matcher(raw).replaceFirst("");
    String whole = raw.strip();
    if (line.startsWith("#bytes") || line.startsWith("# bytes")) {
      tool = "perftest";
      columns =
          COLUMN.matcher(line.replace("# ", "#")).results().map(column -> column.group()).toList();
    } else if (BANNER.matcher(line).lookingAt() || whole.contains("test_info")) {
      tool = "perftest";
    } else if (line.contains("ibping statistics ---")) {
      tool = "ibping";
    } else if (LINK_PROBLEM.matcher(line).lookingAt()) {
      fail(line, true);
    } else if (SETUP_PROBLEM.matcher(line).lookingAt()
        || SETUP_PROBLEM.matcher(whole).lookingAt()) {
      fail(whole, false);
    } else if (line.startsWith("Correlation coefficient")) {
      // It times the clock more than once, so a good row may still follow.
      untimed = true;
    } else if ("ibping".equals(tool)) {
      takePing(line);
    } else {
      takeRow(line);
    }
    JSON_FIELD
        .matcher(whole)
        .results()
        .forEach(field -> takeJson(field.group(1), Double.parseDouble(field.group(2))));
  }

  /** The first complaint is the cause, unless a later one shows that the link was at fault. */
  private void fail(String line, boolean link) {
    tool = tool != null ? tool : line.startsWith("ibping") ? "ibping" : "perftest";
    if (problem == null || (link && !blamesLink)) {
      problem = Texts.clip(line.strip(), 300);
      blamesLink = link;
    }
  }

  /** ibping exits 0 whatever is lost, and rounds the percentage down. */
  private void takePing(String line) {
    Matcher packets = PACKETS.matcher(line);
    Matcher roundTrip = ROUND_TRIP.matcher(line);
    if (packets.lookingAt()) {
      long sent = Long.parseLong(packets.group(1));
      long received = Long.parseLong(packets.group(2));
      if (received < sent || sent == 0) {
        // With no reply at all, the likeliest cause is that no server was running.
        fail(
            received
                + " of "
                + sent
                + " packets came back"
                + (received == 0 ? "; was 'ibping -S' running on the other node?" : ""),
            received > 0);
      }
    } else if (roundTrip.lookingAt()) {
      largest =
          new Row(0, null, new BigDecimal(roundTrip.group(1)).movePointRight(3).doubleValue());
    }
  }

  private void takeRow(String line) {
    if (columns.isEmpty() || line.isEmpty() || !Character.isDigit(line.charAt(0))) {
      return;
    }
    List<Double> cells =
        Texts.words(line).stream()
            .takeWhile(NUMBER.asMatchPredicate())
            .map(Double::parseDouble)
            .toList();
    // A row that is cut short may have its last number cut too.
    if (cells.size() < Math.min(columns.size(), 5)) {
      return;
    }
    Function<String, Optional<Integer>> column =
        name ->
            IntStream.range(0, Math.min(columns.size(), cells.size()))
                .filter(i -> columns.get(i).startsWith(name))
                .boxed()
                .findFirst();
    keep(
        new Row(
            cells.getFirst().longValue(),
            column
                .apply("BW average")
                .map(i -> cells.get(i) * (columns.get(i).contains("Gb/") ? 1 : GBPS_PER_MIB))
                .orElse(null),
            column
                .apply("t_typical")
                .or(() -> column.apply("t_avg"))
                .map(cells::get)
                .orElse(null)));
  }

  /** The JSON records no unit, but size times message rate shows which it must be. */
  private void takeJson(String field, double value) {
    if (field.equals("MsgSize")) {
      jsonFields.clear();
    }
    jsonFields.put(field, value);
    Double size = jsonFields.get("MsgSize");
    Double average = jsonFields.get("BW_average");
    Double millionsASecond = jsonFields.get("MsgRate");
    Double latency = jsonFields.getOrDefault("t_typical", jsonFields.get("t_avg"));
    if (size == null) {
      return;
    }
    tool = "perftest";
    if (average != null && millionsASecond != null) {
      double derived = millionsASecond * size * 8 / 1000;
      keep(
          new Row(
              size.longValue(),
              Math.abs(average - derived) <= Math.abs(average * GBPS_PER_MIB - derived)
                  ? average
                  : average * GBPS_PER_MIB,
              null));
    } else if (latency != null) {
      keep(new Row(size.longValue(), null, latency));
    }
  }

  private void keep(Row row) {
    if ((row.gbps() != null || row.usec() != null)
        && (largest == null || row.bytes() >= largest.bytes())) {
      largest = row;
    }
  }

  /** Empty if no line was either tool's. */
  public Optional<LinkTestResult> result() {
    if (tool == null) {
      return Optional.empty();
    }
    String whyNoResult =
        untimed
            ? "it could not time the CPU's clock, as happens on a busy machine"
            : "the output ends before any result";
    // With a clock rate of zero, any link's bandwidth comes out as zero.
    if (problem != null || largest == null || (untimed && Objects.equals(largest.gbps(), 0.0))) {
      return Optional.of(
          new LinkTestResult(
              false, tool, null, null, null, requireNonNullElse(problem, whyNoResult), blamesLink));
    }
    return Optional.of(
        new LinkTestResult(
            true,
            tool,
            largest.bytes() == 0 ? null : largest.bytes(),
            largest.gbps() == null ? null : Math.round(largest.gbps() * 1e4) / 1e4,
            largest.usec(),
            null,
            false));
  }
}

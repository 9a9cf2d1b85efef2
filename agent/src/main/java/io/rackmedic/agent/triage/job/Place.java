package io.rackmedic.agent.triage.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.triage.paste.PastedLine;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a line of a job's log was written, and which link it is about. */
record Place(
    @Nullable String host,
    @Nullable Integer rank,
    @Nullable Integer task,
    @Nullable Integer gpu,
    @Nullable String port,
    @Nullable String peer) {

  static final Place UNKNOWN = new Place(null, null, null, null, null, null);

  /** NCCL's host, process, thread and GPU. */
  private static final Pattern NCCL =
      Pattern.compile(
          "(?<![\\w.:-])([A-Za-z0-9][\\w.-]{0,252}+):\\d{1,9}:\\d{1,9} \\[(\\d{1,3})] ");

  private static final Pattern RANK = Pattern.compile("\\[[Rr]ank (\\d{1,7})]");
  private static final Pattern GPU = Pattern.compile("[.(] ?GPU (\\d{1,3})(?: has|;)");
  private static final Pattern PORT =
      Pattern.compile("NET/IB ?: ([A-Za-z]\\w{1,40}):(\\d{1,3}) | hca ([A-Za-z]\\w{1,40})");
  private static final Pattern PEER =
      Pattern.compile(
          "(?:peer|[Cc]onnect to) (?:\\[([\\p{XDigit}.:]{2,45})]"
              + "|([\\w.:-]{1,253}+)(?:%[\\w.-]{1,20})?<\\d)");

  static Place of(String line, PastedLine pasted) {
    Matcher nccl = NCCL.matcher(line);
    boolean fromNccl = line.contains("NCCL ") && nccl.find();
    return new Place(
        fromNccl ? nccl.group(1) : pasted.host(),
        pasted.rank() != null ? pasted.rank() : number(RANK, line),
        pasted.task(),
        fromNccl ? Integer.valueOf(nccl.group(2)) : number(GPU, line),
        line.contains("NET/IB") ? port(line) : null,
        line.contains("peer ") || line.contains("onnect to ") ? peer(line) : null);
  }

  private static @Nullable Integer number(Pattern form, String line) {
    Matcher match = form.matcher(line);
    return match.find() ? Integer.valueOf(match.group(1)) : null;
  }

  /** A completion names only the adapter, and each function of a current one has one port. */
  private static @Nullable String port(String line) {
    Matcher port = PORT.matcher(line);
    if (!port.find()) {
      return null;
    }
    return port.group(3) != null ? port.group(3) + "/1" : port.group(1) + "/" + port.group(2);
  }

  private static @Nullable String peer(String line) {
    Matcher peer = PEER.matcher(line);
    return peer.find() ? requireNonNullElse(peer.group(1), peer.group(2)) : null;
  }

  Place on(@Nullable String name, @Nullable Integer number) {
    return new Place(name, number, task, gpu, port, peer);
  }
}

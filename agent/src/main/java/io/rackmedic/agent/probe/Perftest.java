package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.LinkEnd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The perftest programs of a link test, in the order in which they run. */
enum Perftest {
  WRITE_BANDWIDTH("ib_write_bw", Figure.WRITE_GBPS),
  READ_BANDWIDTH("ib_read_bw", Figure.READ_GBPS),
  WRITE_LATENCY("ib_write_lat", Figure.WRITE_LATENCY),
  READ_LATENCY("ib_read_lat", Figure.READ_LATENCY);

  /** For the other end to get its order, or to finish the program before. */
  static final Duration PEER_TIMEOUT = Duration.ofSeconds(60);

  private static final Duration SETUP_TIMEOUT = Duration.ofSeconds(60);
  private static final int SHORT_SECONDS = 3;

  final String program;
  final Figure figure;

  Perftest(String program, Figure figure) {
    this.program = program;
    this.figure = figure;
  }

  /** Writes load the cable one way and reads the other, so each gets half of a soak. */
  private static int seconds(Action.TestLink test) {
    return Math.max(SHORT_SECONDS, test.soakSeconds() / 2);
  }

  /**
   * Both ends must give the same sizes, counts and unit. Only the device, GID and memory are their
   * own.
   */
  Launch launch(Action.TestLink test, LocalEnd local) {
    LinkEnd end = local.end();
    boolean bandwidth = this == WRITE_BANDWIDTH || this == READ_BANDWIDTH;
    var arguments =
        new ArrayList<>(
            List.of(
                "-d",
                end.device(),
                "-i",
                Integer.toString(end.port()),
                "-p",
                Integer.toString(test.tcpPort()),
                "-F"));
    if (local.gidIndex() != null) {
      arguments.addAll(List.of("-x", local.gidIndex().toString()));
    }
    if (local.isEfa()) {
      // EFA has no reliable connections.
      arguments.addAll(List.of("-c", "SRD"));
    }
    // One queue pair cannot fill a 400 Gb/s port, and 4 MiB in flight can. With the usual depth and
    // timeout, a port that is merely slow runs out of retries.
    arguments.addAll(
        bandwidth
            ? List.of(
                "--report_gbits",
                "-s",
                "65536",
                "-q",
                "4",
                "-t",
                "16",
                "-u",
                "18",
                "-D",
                Integer.toString(seconds(test)))
            : List.of("-n", "1000"));
    Map<String, String> environment = Map.of();
    if (bandwidth && local.gpuUuid() != null) {
      arguments.add("--use_cuda=0");
      environment = Map.of("CUDA_VISIBLE_DEVICES", local.gpuUuid());
    }
    if (end.server() != null) {
      arguments.add(end.server());
    }
    return Launch.test(
        program,
        arguments,
        SETUP_TIMEOUT
            .plusSeconds(bandwidth ? seconds(test) : 0)
            .plus(end.server() == null ? PEER_TIMEOUT : Duration.ZERO),
        environment);
  }
}

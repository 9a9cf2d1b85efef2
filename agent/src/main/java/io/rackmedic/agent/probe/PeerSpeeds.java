package io.rackmedic.agent.probe;

import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.Medians;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Doubts a GPU that has passed, but is slower than the node's others of its model. */
enum PeerSpeeds {
  /** Copies to the host are not compared: they depend on which processor the GPU hangs from. */
  COPIES(Figure.DEVICE_TO_DEVICE, 0.8, "copies memory at", "GB/s"),
  /** At their power limit, sound GPUs differ by some percent. */
  BURN(Figure.TERAFLOPS, 0.9, "computes at", "TFLOPS");

  private static final int MIN_PEERS = 3;

  private final Figure figure;
  private final double leastShare;
  private final String verb;
  private final String unit;

  PeerSpeeds(Figure figure, double leastShare, String verb, String unit) {
    this.figure = figure;
    this.leastShare = leastShare;
    this.verb = verb;
    this.unit = unit;
  }

  TestResult judge(TestResult result, List<TestResult> all) {
    List<Double> speeds =
        all.stream()
            .filter(peer ->
                Objects.equals(
                    peer.facts().get(TestResult.MODEL), result.facts().get(TestResult.MODEL)))
            .flatMap(peer -> peer.figure(figure).stream())
            .toList();
    Optional<Double> own = result.figure(figure);
    if (result.verdict() != TestVerdict.PASSED || own.isEmpty() || speeds.size() < MIN_PEERS) {
      return result;
    }
    double median = Medians.of(speeds).orElseThrow();
    return own.get() >= leastShare * median
        ? result
        : result.judged(
            TestVerdict.DOUBTFUL,
            String.format(
                Locale.ROOT,
                "this GPU %s %.0f %s, and the node's median is %.0f %s",
                verb,
                own.get(),
                unit,
                median,
                unit));
  }
}

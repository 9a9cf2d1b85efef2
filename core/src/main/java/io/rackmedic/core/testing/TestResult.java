package io.rackmedic.core.testing;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one test showed of one device.
 *
 * @param test a {@link TestKind}'s word, or one that only a newer version knows
 * @param device a port such as {@code mlx5_0/1}, a GPU's PCI address or a probe's name
 * @param figures by the keys of {@link Figure}
 * @param at when it ended, once that has been recorded
 */
public record TestResult(
    String test,
    String device,
    TestVerdict verdict,
    String summary,
    Map<String, Double> figures,
    Map<String, String> facts,
    @Nullable Instant at) {
  /** The name of the check that the finding of a failed test comes from. */
  public static final String CHECK = "tests";

  /** The fact that names the other end of a link test. */
  public static final String PARTNER = "partner";

  /** The fact that says whether a link test crossed the {@code cable} or was a {@code loopback}. */
  public static final String PATH = "path";

  /** The path of a test that ran from a port to itself, and so says nothing of the cable. */
  public static final String LOOPBACK = "loopback";

  /** The path of a test that never began, because the port was down. */
  public static final String NO_PATH = "none";

  /** The fact that says what a test had to leave out. */
  public static final String NOTE = "note";

  /** The fact by which one end of a link test says that its own port or cable is at fault. */
  public static final String OWN_FAULT = "ownFault";

  /** The fact that says which instructions a burn used. */
  public static final String KERNEL = "kernel";

  private static final int MAX_ENTRIES = 40;

  public TestResult {
    test = Texts.clip(test, 32);
    device = Texts.clip(device, 128);
    summary = Texts.clip(summary, 600);
    figures =
        bounded(
            figures.entrySet().stream().filter(figure -> Double.isFinite(figure.getValue())),
            value -> value);
    facts = bounded(facts.entrySet().stream(), value -> Texts.clip(value, 200));
  }

  private static <V> Map<String, V> bounded(
      Stream<Map.Entry<String, V>> entries, UnaryOperator<V> shorten) {
    var kept = new TreeMap<String, V>();
    entries
        .limit(MAX_ENTRIES)
        .forEach(
            entry -> kept.put(Texts.clip(entry.getKey(), 64), shorten.apply(entry.getValue())));
    return Collections.unmodifiableMap(kept);
  }

  public static TestResult of(TestKind kind, String device, TestVerdict verdict, String summary) {
    return new TestResult(kind.word(), device, verdict, summary, Map.of(), Map.of(), null);
  }

  public boolean is(TestKind kind) {
    return test.equals(kind.word());
  }

  /**
   * Whether it replaces what earlier tests found on its device. A port that was down all along has
   * a finding of its own, and a loopback says nothing about the cable.
   */
  public boolean judgesDevice() {
    String path = facts.get(PATH);
    return !is(TestKind.PROBE)
        && !NO_PATH.equals(path)
        && (verdict == TestVerdict.FAILED
            || (verdict == TestVerdict.PASSED && !LOOPBACK.equals(path)));
  }

  /** The fault that it shows, if it failed. A link that is merely slow is degraded. */
  public Optional<Finding> failure() {
    boolean link = is(TestKind.LINK);
    FindingKind kind = link ? FindingKind.LINK_TEST_FAILED : FindingKind.GPU_TEST_FAILED;
    Severity severity =
        link && figure(Figure.SHARE_OF_RATE).isPresent() ? Severity.DEGRADED : Severity.FAILED;
    String advice =
        link
            ? "Check the cable, the switch port and the adapter's PCIe link, then run 'rackmedic"
                + " test link' again."
            : "Keep jobs off this GPU. Reset it and run 'rackmedic test gpu' again; if it still"
                + " fails, replace it.";
    return verdict == TestVerdict.FAILED
        ? Optional.of(new Finding(kind.word(), severity, device, null, summary, advice, CHECK))
        : Optional.empty();
  }

  public Optional<Double> figure(Figure figure) {
    return Optional.ofNullable(figures.get(figure.key()));
  }

  public TestResult with(Figure figure, double value) {
    var all = new HashMap<>(figures);
    all.put(figure.key(), Math.round(value * 1e4) / 1e4);
    return new TestResult(test, device, verdict, summary, all, facts, at);
  }

  public TestResult with(String fact, String value) {
    var all = new HashMap<>(facts);
    all.put(fact, value);
    return new TestResult(test, device, verdict, summary, figures, all, at);
  }

  public TestResult judged(TestVerdict other, String why) {
    return new TestResult(test, device, other, why, figures, facts, at);
  }

  public TestResult endedAt(Instant moment) {
    return new TestResult(test, device, verdict, summary, figures, facts, moment);
  }
}

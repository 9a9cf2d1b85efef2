package io.rackmedic.core.testing;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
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
 * @param trend present in a node's latest results
 */
public record TestResult(
    String test,
    String device,
    TestVerdict verdict,
    String summary,
    Map<String, Double> figures,
    Map<String, String> facts,
    @Nullable Instant at,
    @Nullable Trend trend) {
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

  /** The fact that names a GPU's model. */
  public static final String MODEL = "name";

  /** The fact that says what else must be alike for two speeds to be compared. */
  public static final String SETUP = "setup";

  /** The fact by which a test that could not run says that the node has nothing for it to test. */
  public static final String LEFT_OUT = "leftOut";

  /** The fact that says that a failure was one of speed alone. */
  public static final String SLOW = "slow";

  /** On a failure that the collector keeps: an operator had taken the node out for the test. */
  public static final String ORDERED = "ordered";

  /** The facts that say where a port's cable ends. */
  public static final String SWITCH = "switch";

  public static final String SWITCH_GUID = "switchGuid";
  public static final String SWITCH_PORT = "switchPort";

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

  public TestResult(
      String test,
      String device,
      TestVerdict verdict,
      String summary,
      Map<String, Double> figures,
      Map<String, String> facts,
      @Nullable Instant at) {
    this(test, device, verdict, summary, figures, facts, at, null);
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

  /** A test that could not run. */
  public static TestResult untested(TestKind kind, String device, String why) {
    return of(kind, device, TestVerdict.UNKNOWN, "not tested: " + why);
  }

  /** A test for which the node lacks the hardware. It counts towards no verdict. */
  public static TestResult leftOut(TestKind kind, String device, String why) {
    return of(kind, device, TestVerdict.UNKNOWN, "left out: " + why).with(LEFT_OUT, "yes");
  }

  public boolean wasLeftOut() {
    return verdict == TestVerdict.UNKNOWN && facts.containsKey(LEFT_OUT);
  }

  /** Empty if only a newer version knows it. */
  public Optional<TestKind> kind() {
    return Word.find(TestKind.class, test);
  }

  public Optional<Double> speed() {
    return kind().flatMap(TestKind::speed).flatMap(this::figure);
  }

  /** Equal for results whose speeds can be compared. */
  public String peerGroup() {
    Stream<String> named =
        Stream.of(MODEL, KERNEL, SETUP, PATH).flatMap(fact -> Stream.ofNullable(facts.get(fact)));
    Stream<String> limit = figure(Figure.LIMIT_WATTS).map(Figure.LIMIT_WATTS::format).stream();
    return Stream.of(Stream.of(is(TestKind.NCCL) ? test + " " + device : test), named, limit)
        .flatMap(words -> words)
        .collect(joining(", "));
  }

  public boolean isOfTheSameDeviceAs(TestResult other) {
    return test.equals(other.test) && device.equals(other.device);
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
    return kind().flatMap(TestKind::finding).isPresent()
        && !NO_PATH.equals(path)
        && (verdict == TestVerdict.FAILED
            || (verdict == TestVerdict.PASSED && !LOOPBACK.equals(path)));
  }

  /** The fault that it shows, if it failed. What is merely slow or out of place is degraded. */
  public Optional<Finding> failure() {
    return kind()
        .flatMap(TestKind::finding)
        .filter(_ -> verdict == TestVerdict.FAILED)
        .map(kind -> {
          boolean works =
              facts.containsKey(SLOW)
                  || figure(Figure.SHARE_OF_RATE).isPresent()
                  || kind == FindingKind.ACCEPTANCE_FAILED;
          return new Finding(
              kind.word(),
              works ? Severity.DEGRADED : Severity.FAILED,
              device,
              null,
              summary,
              adviceOn(kind),
              CHECK);
        });
  }

  private static String adviceOn(FindingKind kind) {
    return switch (kind) {
      case LINK_TEST_FAILED ->
          "Check the cable, the switch port and the adapter's PCIe link, then run 'rackmedic test"
              + " link' again.";
      case BURN_TEST_FAILED ->
          "Keep jobs off this GPU, and have it replaced. One that errs under load may well pass its"
              + " next burn.";
      case COPY_TEST_FAILED ->
          "Reset the GPUs and run 'rackmedic test copies' again. If it still fails, have the NVLink"
              + " hardware checked.";
      case NCCL_TEST_FAILED ->
          "Look for the part with 'rackmedic test copies' and 'rackmedic test link', and compare"
              + " the node's set-up with its peers'. Then run 'rackmedic test nccl' again.";
      case ACCEPTANCE_FAILED ->
          "Bring the node into line with its profile or the cabling plan, then run 'rackmedic test"
              + " acceptance' again.";
      default ->
          "Keep jobs off this GPU. Reset it and run 'rackmedic test gpu' again; if it still fails,"
              + " replace it.";
    };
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

  public TestResult with(Trend speeds) {
    return new TestResult(test, device, verdict, summary, figures, facts, at, speeds);
  }

  public TestResult endedAt(Instant moment) {
    return new TestResult(test, device, verdict, summary, figures, facts, moment);
  }
}

package io.rackmedic.agent.probe;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What the site's scripts and the survey last said. Sources start no process, so they are handed
 * this.
 *
 * @param surveyed as {@link Traits} names them
 * @param probes by name
 */
public record ScriptResults(Map<String, String> surveyed, Map<String, TestResult> probes) {
  public static final ScriptResults NONE = new ScriptResults(Map.of(), Map.of());

  public ScriptResults withSurvey(Map<String, String> latest) {
    return new ScriptResults(latest, probes);
  }

  public ScriptResults with(TestResult latest) {
    var all = new TreeMap<>(probes);
    all.put(latest.device(), latest);
    return new ScriptResults(surveyed, all);
  }

  public ScriptResults keeping(Predicate<TestResult> wanted) {
    var kept = new TreeMap<>(probes);
    kept.values().removeIf(wanted.negate());
    return new ScriptResults(surveyed, kept);
  }

  /** A script may have printed anything at all. */
  public ScriptResults verdictsOnly() {
    var bare = new TreeMap<String, TestResult>();
    probes.forEach((name, probe) ->
        bare.put(name, TestResult.of(TestKind.PROBE, name, probe.verdict(), "masked")));
    return new ScriptResults(Map.of(), bare);
  }

  public Map<String, String> traits() {
    var traits = new HashMap<>(surveyed);
    probes.values().stream()
        .filter(probe -> probe.verdict() != TestVerdict.UNKNOWN)
        .forEach(probe -> {
          traits.put(
              Traits.PROBES + probe.device(),
              probe.verdict() == TestVerdict.PASSED
                  ? "ok"
                  : probe.verdict() == TestVerdict.FAILED ? "critical" : "warning");
          probe
              .facts()
              .forEach(
                  (name, value) -> traits.put(Traits.PROBES + probe.device() + "." + name, value));
        });
    return traits;
  }

  /** What probes have found that the node cannot do, which is no fault. */
  public List<String> limitations() {
    return probes.values().stream()
        .flatMap(probe ->
            probe.facts().entrySet().stream()
                .filter(fact -> fact.getValue().matches("no(:.*)?"))
                .map(fact ->
                    "The "
                        + probe.device()
                        + " probe found no "
                        + fact.getKey()
                        + fact.getValue().substring("no".length())))
        .sorted()
        .toList();
  }

  public static void export(Snapshot snapshot, Samples samples) {
    snapshot.get(ScriptResults.class).probes.values().stream()
        .filter(probe -> probe.verdict() != TestVerdict.UNKNOWN)
        .forEach(probe ->
            samples.putFlag(
                Metric.PROBE_OK, probe.verdict() == TestVerdict.PASSED, probe.device()));
  }

  public static Source<ScriptResults> source(Supplier<ScriptResults> latest) {
    return new Source<>() {
      @Override
      public String name() {
        return "scripts";
      }

      @Override
      public Class<ScriptResults> type() {
        return ScriptResults.class;
      }

      @Override
      public Cadence cadence() {
        return Cadence.MEDIUM;
      }

      @Override
      public ScriptResults read() {
        return latest.get();
      }
    };
  }
}

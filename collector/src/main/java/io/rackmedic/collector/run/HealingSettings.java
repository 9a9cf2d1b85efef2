package io.rackmedic.collector.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.JobRules;
import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Shares;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The collector's settings for treatments, flapping and incidents. docs/settings.md describes them.
 */
public final class HealingSettings {
  private static final Set<ActionType> NO_STEPS =
      Set.of(
          ActionType.LOAD_MODULE,
          ActionType.BRING_UP_INTERFACE,
          ActionType.START_SERVICE,
          ActionType.RUN_SCRIPT);
  private static final String LAST_LADDER = "drain-and-ask";
  private static final Duration A_SECOND = Duration.ofSeconds(1);

  private static final Setting<List<Ladder>> LADDERS =
      new Setting<>("ladders", HealingSettings::laddersWith);
  private static final Setting<Duration> SETTLE = duration("treatments.settle");
  private static final Setting<Duration> SOAK =
      new Setting<>(
          "treatments.soak", value -> value.durationBetween(A_SECOND, Action.TestLink.MAX_SOAK));
  private static final Setting<Duration> PROBATION =
      new Setting<>("treatments.probation", Value::duration);
  private static final Setting<Boolean> REBOOTS = new Setting<>("treatments.reboots", Value::flag);
  private static final Setting<Boolean> POWER_CYCLES =
      new Setting<>("treatments.powerCycles", Value::flag);
  private static final Setting<Boolean> KUBELET_RESTARTS =
      new Setting<>("treatments.kubeletRestarts", Value::flag);
  private static final Setting<Integer> PER_NODE_DAILY = count("treatments.perNodeDaily");
  private static final Setting<Integer> FLEET_HOURLY = count("treatments.fleetHourly");
  private static final Setting<Integer> MAX_OUT = count("treatments.mostOut");
  private static final Setting<Double> MAX_OUT_SHARE =
      new Setting<>("treatments.mostOutShare", value -> value.as(Shares::parse));
  private static final Setting<Boolean> JOB_NOTES = new Setting<>("jobs.notes", Value::flag);
  private static final Setting<Boolean> REQUEUE =
      new Setting<>("jobs.requeueOnLostGpu", Value::flag);
  private static final Setting<Duration> DRAIN_DEADLINE = duration("jobs.drainDeadline");
  private static final Setting<Duration> AWAY = duration("away");
  private static final Setting<Duration> DEAD_AFTER = duration("deadAfter");
  private static final Setting<Decay> FLAPPING =
      new Setting<>("flapping", value -> decay(value, HealingConfig.DEFAULT.flapping()));
  private static final Setting<Decay> OFFENDING =
      new Setting<>("offending", value -> decay(value, HealingConfig.DEFAULT.offending()));
  private static final Setting<Duration> INCIDENT_WINDOW = duration("incidents.window");
  private static final Setting<List<String>> INCIDENT_LABELS =
      new Setting<>(
          "incidents.labels", value -> value.given().list().stream().map(Value::text).toList());

  static final List<Setting<?>> ALL =
      List.of(
          LADDERS,
          SETTLE,
          SOAK,
          PROBATION,
          REBOOTS,
          POWER_CYCLES,
          KUBELET_RESTARTS,
          PER_NODE_DAILY,
          FLEET_HOURLY,
          MAX_OUT,
          MAX_OUT_SHARE,
          JOB_NOTES,
          REQUEUE,
          DRAIN_DEADLINE,
          AWAY,
          DEAD_AFTER,
          FLAPPING,
          OFFENDING,
          INCIDENT_WINDOW,
          INCIDENT_LABELS);

  private HealingSettings() {}

  private static Setting<Duration> duration(String key) {
    return new Setting<>(key, value -> value.durationOfAtLeast(A_SECOND));
  }

  private static Setting<Integer> count(String key) {
    return new Setting<>(key, value -> value.number(1, 100_000));
  }

  static HealingConfig healing(Settings settings) {
    HealingConfig usual = HealingConfig.DEFAULT;
    HealingConfig.Budget budget = usual.budget();
    Set<ActionType> unattended =
        Stream.of(
                Map.entry(ActionType.REBOOT, REBOOTS),
                Map.entry(ActionType.POWER_CYCLE, POWER_CYCLES),
                Map.entry(ActionType.RESTART_KUBELET, KUBELET_RESTARTS))
            .filter(step -> settings.get(step.getValue(), false))
            .map(Map.Entry::getKey)
            .collect(Collectors.toUnmodifiableSet());
    return new HealingConfig(
        settings.find(LADDERS).orElseGet(() -> laddersWith(Value.ofDocument("", ""))),
        settings.get(SETTLE, usual.settle()),
        settings.get(SOAK, usual.soak()),
        settings.get(PROBATION, usual.probation()),
        settings.get(AWAY, usual.away()),
        settings.get(DEAD_AFTER, usual.deadAfter()),
        unattended,
        new HealingConfig.Budget(
            settings.get(PER_NODE_DAILY, budget.perNodeDaily()),
            settings.get(FLEET_HOURLY, budget.fleetHourly()),
            settings.get(MAX_OUT, budget.mostOut()),
            settings.get(MAX_OUT_SHARE, budget.mostOutShare())),
        settings.get(FLAPPING, usual.flapping()),
        settings.get(OFFENDING, usual.offending()),
        new JobRules(
            settings.get(JOB_NOTES, usual.jobs().notes()),
            settings.get(REQUEUE, usual.jobs().requeueOnLostGpu()),
            settings.find(DRAIN_DEADLINE).orElse(null)));
  }

  static Incidents.Rules incidents(Settings settings) {
    return new Incidents.Rules(
        settings.get(INCIDENT_WINDOW, Incidents.Rules.DEFAULT.window()),
        settings.get(INCIDENT_LABELS, Incidents.Rules.DEFAULT.labels()));
  }

  private static Decay decay(Value value, Decay usual) {
    Map<String, Value> keys = value.mapping(List.of("halfLife", "raiseAt", "clearAt"));
    Function<String, Optional<Value>> key = name -> Optional.ofNullable(keys.get(name));
    var decay =
        new Decay(
            key.apply("halfLife")
                .map(given -> given.durationOfAtLeast(A_SECOND))
                .orElse(usual.halfLife()),
            key.apply("raiseAt").map(Value::decimal).orElse(usual.raiseAt()),
            key.apply("clearAt").map(Value::decimal).orElse(usual.clearAt()));
    if (decay.raiseAt() <= 1 || decay.clearAt() < 0.1 || decay.clearAt() >= decay.raiseAt()) {
      throw value.mistake(
          "raiseAt must be above 1, since one event scores that, and clearAt from 0.1 to below"
              + " it.");
    }
    return decay;
  }

  /**
   * The site's own new ladders come first. One with a built-in name changes only the keys that it
   * gives.
   */
  private static List<Ladder> laddersWith(Value site) {
    Map<String, Value> builtIn = builtIn().mapping();
    Map<String, Value> given = site.mapping();
    // A site that has switched a ladder off wants no drain for its faults, by the last one either.
    List<Ladder.Trigger> switchedOff =
        builtIn.keySet().stream()
            .filter(name ->
                given.containsKey(name)
                    && ladder(
                            name,
                            List.of(requireNonNull(builtIn.get(name)), given.get(name)),
                            builtIn.keySet(),
                            List.of())
                        .triggers()
                        .isEmpty())
            .flatMap(name ->
                ladder(
                    name, List.of(requireNonNull(builtIn.get(name))), builtIn.keySet(), List.of())
                    .triggers()
                    .stream())
            .toList();
    return Stream.concat(
            given.keySet().stream().filter(name -> !builtIn.containsKey(name)),
            builtIn.keySet().stream())
        .map(name ->
            ladder(
                name,
                Stream.of(builtIn, given)
                    .filter(ladders -> ladders.containsKey(name))
                    .map(ladders -> requireNonNull(ladders.get(name)))
                    .toList(),
                builtIn.keySet(),
                name.equals(LAST_LADDER) ? switchedOff : List.of()))
        .toList();
  }

  private static Value builtIn() {
    try (InputStream in =
        requireNonNull(HealingSettings.class.getResourceAsStream("ladders.yaml"))) {
      return Value.ofDocument("ladders.yaml", new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Ladder ladder(
      String name, List<Value> layers, Set<String> builtInNames, List<Ladder.Trigger> except) {
    var keys = new HashMap<String, Value>();
    layers.forEach(layer ->
        keys.putAll(
            layer.mapping(List.of("for", "gather", "drain", "steps", "tests", "untilCleared"))));
    Value written = layers.getLast();
    if (!name.matches("[a-z][a-z0-9-]{0,31}")
        || name.equals("operator")
        || !keys.containsKey("for")
        || !keys.containsKey("steps")) {
      throw written.mistake(
          "a new ladder needs a name in small letters, 'for' and 'steps'. To change one: "
              + Spelling.hint(name, builtInNames));
    }
    Function<String, Stream<Value>> items =
        key -> Optional.ofNullable(keys.get(key)).stream().flatMap(value -> value.list().stream());
    var ladder =
        new Ladder(
            name,
            items.apply("for").map(HealingSettings::trigger).toList(),
            except,
            keys.containsKey("gather") ? keys.get("gather").duration() : Duration.ZERO,
            !keys.containsKey("drain") || keys.get("drain").flag(),
            items.apply("steps").map(step -> step.word(ActionType.class)).toList(),
            items.apply("tests").map(test -> test.word(TestKind.class)).toList(),
            keys.containsKey("untilCleared") && keys.get("untilCleared").flag());
    if (ladder.steps().contains(ActionType.POWER_CYCLE)) {
      throw written.mistake("leave power-cycle out. It follows each reboot on a node in 'bmcs'.");
    }
    if (ladder.steps().stream().anyMatch(step -> step.isTest() || NO_STEPS.contains(step))
        || !Set.of(TestKind.GPU, TestKind.LINK).containsAll(ladder.tests())
        || Set.copyOf(ladder.steps()).size() < ladder.steps().size()) {
      throw written.mistake(
          "a step is a repair that needs no argument, and comes once; a test is gpu or link.");
    }
    if (!ladder.drains()
        && (!ladder.tests().isEmpty()
            || ladder.steps().stream().anyMatch(ActionType::isDisruptive))) {
      throw written.mistake("a ladder with a disruptive step or a test must drain.");
    }
    return ladder;
  }

  private static Ladder.Trigger trigger(Value item) {
    Map<String, Value> keys =
        item.isScalar()
            ? Map.of("kind", item)
            : item.mapping(List.of("kind", "severity", "needs", "after"));
    var trigger =
        new Ladder.Trigger(
            keys.containsKey("kind") ? keys.get("kind").word(FindingKind.class) : null,
            keys.containsKey("severity")
                ? keys.get("severity").word(Severity.class)
                : Severity.DEGRADED,
            keys.containsKey("needs") ? keys.get("needs").word(Cure.class) : null,
            keys.containsKey("after") ? keys.get("after").duration() : Duration.ZERO);
    if ((trigger.kind() == null && trigger.needs() == null && trigger.least() != Severity.FAILED)
        || !trigger.least().isFault()
        || trigger.kind() == FindingKind.ODD_ONE_OUT
        || trigger.kind() == FindingKind.PORT_NO_SM) {
      throw item.mistake(
          "give a kind or what it needs, or the severity failed. Info, odd-one-out and port-no-sm"
              + " never start a ladder.");
    }
    return trigger;
  }
}

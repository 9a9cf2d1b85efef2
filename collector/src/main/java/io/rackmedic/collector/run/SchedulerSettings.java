package io.rackmedic.collector.run;

import io.rackmedic.collector.scheduler.Kubernetes;
import io.rackmedic.collector.scheduler.Slurm;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The collector's settings for its scheduler. docs/settings.md describes them. */
final class SchedulerSettings {
  private enum Kind implements Word {
    NONE,
    SLURM,
    KUBERNETES
  }

  private static final Setting<Kind> KIND =
      new Setting<>("scheduler", value -> value.word(Kind.class));
  private static final Setting<Duration> POLL =
      new Setting<>(
          "schedulerPoll",
          value -> value.durationBetween(Duration.ofSeconds(1), Duration.ofMinutes(1)));
  private static final Setting<Path> SLURM_PROGRAMS =
      new Setting<>("slurm.programs", Value::neighbour);
  private static final Setting<Path> SLURM_CONF = new Setting<>("slurm.conf", Value::neighbour);
  private static final Setting<List<String>> TOOL_REASONS =
      new Setting<>(
          "slurm.toolReasons",
          value -> value.list().stream().map(SchedulerSettings::toolReason).toList());
  private static final Setting<Set<String>> WITHOUT_AGENT =
      new Setting<>("nodesWithoutAgent", Value::nodes);
  private static final Setting<Path> KUBECONFIG =
      new Setting<>("kubernetes.kubeconfig", Value::neighbour);
  private static final Setting<Boolean> EVICT = new Setting<>("kubernetes.evict", Value::flag);
  private static final Setting<Set<String>> IGNORED =
      new Setting<>(
          "kubernetes.ignoreNamespaces",
          value ->
              value.given().list().stream()
                  .map(Value::text)
                  .collect(Collectors.toUnmodifiableSet()));

  static final List<Setting<?>> ALL =
      List.of(
          KIND,
          POLL,
          WITHOUT_AGENT,
          SLURM_PROGRAMS,
          SLURM_CONF,
          TOOL_REASONS,
          KUBECONFIG,
          EVICT,
          IGNORED);

  private SchedulerSettings() {}

  private static String toolReason(Value value) {
    if (!value.isScalar() || value.isNull() || value.text().isBlank()) {
      throw value.mistake(
          "give the text that the tool's reasons begin with, in quotes, as in \"NHC:\".");
    }
    return value.text();
  }

  static Optional<CollectorConfig.SchedulerChoice> choice(Settings settings) {
    Duration poll = settings.get(POLL, Duration.ofSeconds(10));
    Kind kind = settings.get(KIND, Kind.NONE);
    Set<String> withoutAgent = settings.get(WITHOUT_AGENT, Set.of());
    var site = new Slurm.Site(settings.get(TOOL_REASONS, List.of()), withoutAgent);
    // Without this, a forgotten line would leave the nodes to be repaired behind the scheduler's
    // back.
    ALL.stream()
        .filter(setting -> setting.key().contains(".") && !setting.key().startsWith(kind.word()))
        .flatMap(setting -> settings.written(setting).stream())
        .findFirst()
        .ifPresent(stray -> {
          throw stray.mistake("it has no effect, because 'scheduler' is " + kind.word() + ".");
        });
    return switch (kind) {
      case NONE -> Optional.empty();
      case SLURM ->
          Optional.of(
              new CollectorConfig.SchedulerChoice(
                  _ ->
                      new Slurm(
                          new Slurm.Installation(
                              settings.find(SLURM_PROGRAMS).orElse(null),
                              settings.find(SLURM_CONF).orElse(null)),
                          site),
                  poll));
      case KUBERNETES ->
          Optional.of(
              new CollectorConfig.SchedulerChoice(
                  clock ->
                      new Kubernetes(
                          new Kubernetes.Cluster(
                              settings.find(KUBECONFIG).orElse(null),
                              settings.get(EVICT, false),
                              settings.get(IGNORED, Set.of("kube-system")),
                              withoutAgent),
                          clock),
                  poll));
    };
  }
}

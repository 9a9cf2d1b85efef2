package io.rackmedic.agent.kernel;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the modules that some hardware needs and the kernel lacks. */
public record ModuleCheck(String name, Function<Snapshot, List<Required>> needs) implements Check {
  /**
   * A module that should be loaded.
   *
   * @param why ends the sentence "It is not loaded, and ..."
   * @param after a module that it depends on: while that is missing too, only that is reported
   * @param advice if the module is someone else's to load
   */
  public record Required(
      KernelModule module,
      Severity severity,
      String why,
      @Nullable KernelModule after,
      @Nullable String advice) {
    public Required(
        KernelModule module, Severity severity, String why, @Nullable KernelModule after) {
      this(module, severity, why, after, null);
    }

    public Required withAdvice(String other) {
      return new Required(module, severity, why, after, other);
    }
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (Required need : needs.apply(snapshot)) {
      Modules modules = snapshot.get(Modules.class);
      String module = need.module().word();
      if (modules.changing().contains(module)) {
        result.cannotTell(module, module + " is being loaded or unloaded");
      } else if (!modules.has(need.module())
          && (need.after() == null || modules.has(need.after()))) {
        Optional<ModuleFiles.NotBuilt> notBuilt =
            snapshot
                .find(InstalledFiles.class)
                .filter(_ -> need.advice() == null)
                .map(installed -> installed.notBuilt().get(need.module()));
        result.raise(
            FindingKind.MODULE_MISSING,
            need.severity(),
            module,
            module
                + " is not loaded, and "
                + need.why()
                + notBuilt.map(cause -> "; " + cause.reason()).orElse(""),
            notBuilt
                .map(ModuleFiles.NotBuilt::advice)
                .orElse(
                    requireNonNullElse(
                        need.advice(),
                        "Load it with 'rackmedic check --fix' or 'modprobe " + module + "'.")));
      }
    }
  }

  /** Adds whether each needed module is loaded. */
  public void export(Snapshot snapshot, Samples samples) {
    Modules modules = snapshot.get(Modules.class);
    needs
        .apply(snapshot)
        .forEach(need ->
            samples.putFlag(
                Metric.MODULE_LOADED, modules.has(need.module()), need.module().word()));
  }

  /** Adds the modules that are loaded or have been. */
  public static void exportKnown(Snapshot snapshot, Samples samples) {
    Modules modules = snapshot.get(Modules.class);
    Stream.of(KernelModule.values())
        .filter(
            module -> modules.has(module) || snapshot.baseline().modules().contains(module.word()))
        .forEach(
            module -> samples.putFlag(Metric.MODULE_LOADED, modules.has(module), module.word()));
  }
}

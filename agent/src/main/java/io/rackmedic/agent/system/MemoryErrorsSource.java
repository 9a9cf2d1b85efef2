package io.rackmedic.agent.system;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.finding.FindingKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads EDAC. The DIMMs of a controller are read only when its totals have moved. */
public final class MemoryErrorsSource implements Source<MemoryErrors> {
  private static final CounterRises.Counter CORRECTED =
      new CounterRises.Counter(FindingKind.MEMORY_ERROR_RATE, "edac-corrected");
  private static final CounterRises.Counter UNCORRECTED =
      new CounterRises.Counter(
          FindingKind.MEMORY_ERROR, "edac-uncorrected", CounterRises.THIS_BOOT);

  private final HostFiles files;
  private final Edac edac;
  private final SourceContext context;
  private final Map<String, Controller> controllers = new HashMap<>();

  private record Controller(Edac.Counts total, Map<String, Edac.Counts> dimms, Duration readAt) {}

  public MemoryErrorsSource(HostFiles files, SourceContext context) {
    this.files = files;
    this.edac = new Edac(files);
    this.context = context;
  }

  @Override
  public String name() {
    return "memory-errors";
  }

  @Override
  public Class<MemoryErrors> type() {
    return MemoryErrors.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public MemoryErrors read() throws IOException {
    Duration now = context.uptime().get();
    var unreadable = new ArrayList<String>();
    for (String name : edac.controllers()) {
      edac.total(name).ifPresentOrElse(total -> take(name, total, now), () -> unreadable.add(name));
    }
    // Some firmware gives DIMMs of different controllers the same label.
    var byLabel = new HashMap<String, Edac.Counts>();
    controllers
        .values()
        .forEach(
            one -> one.dimms().forEach((dimm, its) -> byLabel.merge(dimm, its, Edac.Counts::plus)));
    byLabel.forEach((label, counts) -> update(label, counts, now));
    // From what is remembered, so that unloading the driver or resetting its counts ends no fault.
    List<MemoryErrors.Dimm> dimms =
        context.rises().having(UNCORRECTED).stream().map(label -> describe(label, now)).toList();
    return new MemoryErrors(
        dimms, unreadable, Meminfo.bytes(files, Meminfo.HOST, "HardwareCorrupted").orElse(null));
  }

  /** A DIMM's first errors came since the last reading, or else since the driver began to count. */
  private void take(String name, Edac.Counts total, Duration now) {
    Controller before = controllers.get(name);
    if (before != null && before.total().equals(total)) {
      controllers.put(name, new Controller(total, before.dimms(), now));
      return;
    }
    Duration cleanAt =
        before != null ? before.readAt() : now.minus(edac.countingFor(name).orElse(now));
    Map<String, Edac.Counts> dimms = edac.byDimm(name, total);
    dimms.keySet().stream()
        .filter(label -> context.rises().lastTotal(label, UNCORRECTED).isEmpty())
        .forEach(label -> update(label, Edac.Counts.NONE, cleanAt));
    if (before != null) {
      before.dimms().keySet().forEach(label -> dimms.putIfAbsent(label, Edac.Counts.NONE));
    }
    controllers.put(name, new Controller(total, dimms, now));
  }

  private void update(String label, Edac.Counts counts, Duration at) {
    context
        .rises()
        .update(
            label,
            Map.of(
                CORRECTED, (double) counts.corrected(), UNCORRECTED, (double) counts.uncorrected()),
            _ -> true,
            at);
  }

  private MemoryErrors.Dimm describe(String label, Duration now) {
    CounterRises rises = context.rises();
    return new MemoryErrors.Dimm(
        label,
        rises.lastTotal(label, CORRECTED).orElse(0.0).longValue(),
        rises.lastTotal(label, UNCORRECTED).orElse(0.0).longValue(),
        rises.recent(label, CORRECTED, now),
        rises.recent(label, UNCORRECTED, now));
  }
}

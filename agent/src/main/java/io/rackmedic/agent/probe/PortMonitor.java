package io.rackmedic.agent.probe;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.rdma.PortCounter;
import io.rackmedic.agent.rdma.PortCountersSource;
import io.rackmedic.agent.rdma.PortState;
import io.rackmedic.core.testing.LinkEnd;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a port's own state and counters say about a test. Unlike a slow result, they point to one
 * end.
 */
final class PortMonitor {
  private final HostFiles files;
  private final String folder;
  private final Map<PortCounter, Long> before;

  PortMonitor(HostFiles files, LinkEnd end) {
    this.files = files;
    this.folder = LocalEnd.folder(end);
    this.before = PortCountersSource.linkErrors(files, folder);
  }

  private Optional<PortState> state() {
    return files.value(folder + "state").flatMap(PortState::parse);
  }

  /** Why the port cannot carry traffic. */
  Optional<String> inactive() {
    return state().filter(state -> !state.isActive()).map(PortMonitor::describe);
  }

  private static String describe(PortState state) {
    return "the port is " + state;
  }

  /** A stray error in a few seconds is within the specification, so only a soak is held to none. */
  Optional<String> fault(boolean soak) {
    Map<PortCounter, Long> after = PortCountersSource.linkErrors(files, folder);
    String rises =
        after.entrySet().stream()
            .filter(total ->
                (soak || total.getKey() == PortCounter.LINK_DOWNED)
                    && total.getValue() > before.getOrDefault(total.getKey(), Long.MAX_VALUE))
            .map(total ->
                total.getKey().file()
                    + " rose by "
                    + (total.getValue() - requireNonNull(before.get(total.getKey()))))
            .collect(joining(", "));
    // A port that waits for a subnet manager is not at fault.
    return state()
        .filter(state -> state == PortState.DOWN)
        .map(PortMonitor::describe)
        .or(() ->
            Optional.of(rises)
                .filter(text -> !text.isEmpty())
                .map(text -> text + " during the test"));
  }

  /** Why a soak that showed no errors may still have had some. */
  Optional<String> whyErrorsMayBeMissed() {
    Set<PortCounter> after = PortCountersSource.linkErrors(files, folder).keySet();
    String blind =
        before.entrySet().stream()
            .filter(total ->
                total.getKey().isSaturatedAt(total.getValue()) || !after.contains(total.getKey()))
            .map(total -> total.getKey().file())
            .collect(joining(", "));
    return before.isEmpty()
        ? Optional.of("the port has no error counters")
        : Optional.of(blind)
            .filter(text -> !text.isEmpty())
            .map(text ->
                text + " cannot count new errors; reset the port's counters with 'perfquery -R'");
  }
}

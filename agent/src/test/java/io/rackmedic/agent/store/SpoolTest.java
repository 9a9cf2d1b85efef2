package io.rackmedic.agent.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpoolTest {
  private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

  private static final class FailingStorage implements Storage {
    final StringBuilder text = new StringBuilder();
    boolean full;

    @Override
    public Optional<String> read(String name) {
      return Optional.of(text.toString());
    }

    @Override
    public void write(String name, String whole) throws IOException {
      append(name, "");
      text.replace(0, text.length(), whole);
    }

    @Override
    public void append(String name, String more) throws IOException {
      if (full) {
        throw new IOException("No space left on device");
      }
      text.append(more);
    }
  }

  private final FailingStorage disk = new FailingStorage();

  private static Event event(int number) {
    return new Event.Raised(
        new Finding("port-down", Severity.FAILED, "p" + number, null, "", "", ""));
  }

  private static List<AgentMessage.Numbered> pending(Spool spool) {
    return Stream.iterate(
            spool.after(0), Optional::isPresent, last -> spool.after(last.get().sequence()))
        .map(Optional::get)
        .toList();
  }

  @Test
  void eventsOutliveTheProcessAndATornLastLineCostsNothingElse() {
    var before = new Spool(disk, NOW);
    before.append(List.of(event(1), event(2)), NOW);
    disk.text.append("{\"type\":\"event\",\"seq");

    var after = new Spool(disk, NOW);
    after.append(List.of(event(3)), NOW);

    assertThat(after.id()).isEqualTo(before.id());
    assertThat(pending(new Spool(disk, NOW)))
        .extracting(AgentMessage.Numbered::event)
        .containsExactly(event(1), event(2), event(3));
  }

  @Test
  void aDamagedLineIsReportedAsAGap() {
    new Spool(disk, NOW).append(List.of(event(1), event(2)), NOW);
    disk.text.insert(disk.text.indexOf("\"p1\""), "\0\0");
    assertThat(pending(new Spool(disk, NOW)))
        .extracting(AgentMessage.Numbered::event)
        .containsExactly(event(2), new Event.Gap(1));
  }

  @Test
  void anOverflowIsCountedExactlyAndSparesResults() {
    var spool = new Spool(disk, NOW);
    var result = new Event.Result("1", ActionResult.ran(List.of()));
    spool.append(List.of(result), NOW);
    int total = 2 * Spool.MAX_EVENTS;
    IntStream.range(0, total).forEach(number -> spool.append(List.of(event(number)), NOW));

    List<Event> kept =
        pending(new Spool(disk, NOW)).stream().map(AgentMessage.Numbered::event).toList();
    assertThat(kept)
        .hasSizeLessThanOrEqualTo(Spool.MAX_EVENTS)
        .startsWith(result, new Event.Gap(total - (kept.size() - 2)))
        .endsWith(event(total - 1));
  }

  @Test
  void aNumberThatWasSentButNeverSavedIsNotUsedAgain() {
    var before = new Spool(disk, NOW);
    disk.full = true;
    before.append(List.of(event(1)), NOW);
    assertThat(new Spool(disk, NOW).id())
        .as("a run that is not on record takes a new id")
        .isNotEqualTo(before.id());

    disk.full = false;
    var after = new Spool(disk, NOW);
    after.append(List.of(event(2)), NOW);
    assertThat(pending(after).getFirst().sequence())
        .isGreaterThan(pending(before).getFirst().sequence());
  }

  @Test
  void acknowledgedEventsLeaveTheDisk() {
    var spool = new Spool(disk, NOW);
    for (int number = 0; number < 2000; number++) {
      spool.append(List.of(event(number)), NOW);
      spool.acknowledge(pending(spool).getLast().sequence());
    }
    assertThat(pending(spool)).isEmpty();
    assertThat(disk.text.length()).isLessThan(70_000);
  }
}

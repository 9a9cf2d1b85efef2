package io.rackmedic.agent.sense;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Change;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PollerTest {
  private record Fake<T>(Class<T> type, Supplier<T> value) implements Source<T> {
    @Override
    public String name() {
      return type.getSimpleName();
    }

    @Override
    public Cadence cadence() {
      return Cadence.FAST;
    }

    @Override
    public T read() {
      return value.get();
    }
  }

  private final Deque<Runnable> inFlight = new ArrayDeque<>();
  private final AtomicInteger counter = new AtomicInteger();

  private Poller poller(Source<?>... sources) {
    return new Poller(
        List.of(sources),
        Runnable::run,
        inFlight::add,
        Duration.ofSeconds(10),
        Duration.ofSeconds(3),
        () -> {});
  }

  @Test
  void aHungSourceIsCalledOnceWhileTheOthersGoOn() {
    Poller poller =
        poller(
            new Fake<>(String.class, () -> "late"),
            new Fake<>(Integer.class, counter::incrementAndGet));
    for (int tick = 0; tick < 10; tick++) {
      poller.tick();
      inFlight.removeLast().run();
    }
    assertThat(poller.states().get(String.class)).isInstanceOf(SourceState.Hung.class);
    assertThat(poller.states().get(Integer.class)).isEqualTo(new SourceState.Read(10));
    assertThat(inFlight).hasSize(1);

    inFlight.remove().run();
    assertThat(poller.states().get(String.class)).isEqualTo(new SourceState.Read("late"));
  }

  private record Announced(AtomicInteger reads) implements Source<Integer> {
    @Override
    public String name() {
      return "announced";
    }

    @Override
    public Class<Integer> type() {
      return Integer.class;
    }

    @Override
    public Cadence cadence() {
      return Cadence.ON_CHANGE;
    }

    @Override
    public Set<Change> changes() {
      return Set.of(Change.MODULES);
    }

    @Override
    public Integer read() {
      return reads.incrementAndGet();
    }
  }

  private int readsDuring(int times, Runnable each) {
    int before = counter.get();
    for (int time = 0; time < times; time++) {
      each.run();
      while (!inFlight.isEmpty()) {
        inFlight.remove().run();
      }
    }
    return counter.get() - before;
  }

  @Test
  void whatIsAnnouncedIsReadAtOnceAndOtherwiseSeldomUntilTheAnnouncementsFail() {
    Poller poller = poller(new Announced(counter));
    poller.following(Set.of(Change.MODULES), true);
    readsDuring(2, poller::tick);
    assertThat(readsDuring(60, poller::tick)).isEqualTo(6);

    assertThat(readsDuring(1, () -> poller.changed(Change.INTERFACES))).isZero();
    assertThat(readsDuring(1, () -> poller.changed(Change.MODULES))).isOne();
    assertThat(readsDuring(1000, () -> poller.changed(Change.MODULES)))
        .as("in a storm")
        .isEqualTo(4);
    assertThat(readsDuring(5, poller::tick)).as("the files may lag").isEqualTo(2);

    poller.following(Set.of(Change.MODULES), false);
    assertThat(readsDuring(60, poller::tick)).isEqualTo(60);
  }

  @Test
  void aReadThatBeganBeforeARefreshDoesNotCountAsFresh() {
    Poller poller = poller(new Fake<>(Integer.class, counter::incrementAndGet));
    var fresh = new AtomicBoolean();
    poller.tick();
    poller.refresh(() -> fresh.set(true));

    inFlight.remove().run();
    assertThat(fresh).isFalse();
    inFlight.remove().run();
    assertThat(fresh).isTrue();
  }

  /** Reads the devices a and b, and is always found waiting on whichever {@code at} names. */
  private record Devices(Supplier<String> at, List<String> skipped) implements Source<String> {
    @Override
    public String name() {
      return "devices";
    }

    @Override
    public Class<String> type() {
      return String.class;
    }

    @Override
    public Cadence cadence() {
      return Cadence.FAST;
    }

    @Override
    public String read() {
      return "without " + skipped;
    }

    @Override
    public Activity activity() {
      return new Activity(at.get(), "reading", 1);
    }

    @Override
    public Optional<Source<?>> without(List<String> devices) {
      return Optional.of(new Devices(at, devices));
    }
  }

  @Test
  void aReadThatIsSlowButMovingHasNotHung() {
    Poller poller = poller(new Devices(() -> "device" + counter.incrementAndGet() / 2, List.of()));
    IntStream.range(0, 20).forEach(_ -> poller.tick());
    assertThat(poller.states().get(String.class).hangs()).isEmpty();
  }

  @Test
  void theOtherDevicesAreReadWhileOneIsStuck() {
    Poller poller = poller(new Devices(() -> "a", List.of()));
    IntStream.range(0, 4).forEach(_ -> poller.tick());
    inFlight.removeLast().run();
    assertThat(poller.states().get(String.class))
        .isInstanceOfSatisfying(
            SourceState.Partly.class,
            partly -> assertThat(partly.rest()).isEqualTo(new SourceState.Read("without [a]")));

    inFlight.remove().run();
    poller.tick();
    inFlight.remove().run();
    assertThat(poller.states().get(String.class)).isEqualTo(new SourceState.Read("without []"));
  }

  @Test
  void ourOwnErrorIsAFailedSource() {
    Poller poller =
        poller(
            new Fake<>(
                String.class,
                () -> {
                  throw new IllegalStateException("bug");
                }));
    poller.tick();
    inFlight.remove().run();
    assertThat(poller.states().get(String.class))
        .isEqualTo(
            new SourceState.Failed(
                "internal error in the String source: java.lang.IllegalStateException: bug"));
  }
}

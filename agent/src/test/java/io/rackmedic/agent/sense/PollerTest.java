package io.rackmedic.agent.sense;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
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

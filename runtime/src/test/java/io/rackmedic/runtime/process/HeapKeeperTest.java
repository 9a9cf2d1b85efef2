package io.rackmedic.runtime.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class HeapKeeperTest implements Clock {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private long live = 1000;
  private long heap = live;
  private int collections;
  private Duration pause = PAUSE;
  private Duration time = Duration.ZERO;
  private final HeapKeeper keeper = new HeapKeeper(() -> heap, this::collect, this);

  @Override
  public Instant now() {
    throw new AssertionError("the wall clock can be set back");
  }

  @Override
  public Duration monotonic() {
    return time;
  }

  private void collect() {
    collections++;
    heap = live;
    time = time.plus(pause);
  }

  private void growAndLook(long bytes) {
    heap += bytes;
    time = time.plusSeconds(5);
    keeper.look();
  }

  @Test
  void aHeapThatDoesNotGrowIsNeverPaused() {
    for (int look = 0; look < 10_000; look++) {
      growAndLook(0);
    }
    assertThat(collections).isZero();
  }

  @Test
  void garbageNeverTakesTheHeapMoreThanATenthPastItsSettledSize() {
    for (int look = 0; look < 10_100; look++) {
      growAndLook(1);
      assertThat(heap).isLessThanOrEqualTo(1100);
    }
    assertThat(collections).isEqualTo(100);
  }

  @Test
  void liveDataThatHasGrownIsNotCollectedOverAndOver() {
    live = 5000;
    growAndLook(4000);
    for (int look = 0; look < 1000; look++) {
      growAndLook(0);
    }
    assertThat(collections).isOne();
  }

  @Test
  void pausesTakeAFiftiethOfTheTimeAtMostHoweverFastItGrows() {
    for (int look = 0; look < 1000; look++) {
      growAndLook(1000);
    }
    assertThat(collections).isEqualTo(100);
    assertThat(PAUSE.multipliedBy(50L * collections)).isLessThanOrEqualTo(time);
  }

  @Test
  void aFreezeDuringACollectionStopsThemForTenMinutesAtMost() {
    pause = Duration.ofHours(1);
    growAndLook(1000);
    for (int look = 1; look < 120; look++) {
      growAndLook(1000);
    }
    assertThat(collections).isOne();
    growAndLook(1000);
    assertThat(collections).isEqualTo(2);
  }

  @Test
  void onlyAPauseThatEndangersTheLeaseIsLogged() {
    var logged = new ArrayList<String>();
    Logger log = Logger.getLogger(HeapKeeper.class.getName());
    log.setFilter(record -> logged.add(record.getMessage()));
    try {
      pause = Duration.ofMillis(2999);
      growAndLook(1000);
      time = time.plusHours(1);
      pause = Duration.ofSeconds(3);
      growAndLook(1000);
    } finally {
      log.setFilter(null);
    }
    assertThat(collections).isEqualTo(2);
    assertThat(logged).singleElement().asString().contains("paused this process for 3s.");
  }

  @Test
  void aHeapThatTheJvmHasShrunkIsKeptAtItsNewSize() {
    live = 200;
    growAndLook(-800);
    growAndLook(21);
    assertThat(heap).isEqualTo(200);
  }
}

package io.rackmedic.app.simulation;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** One machine's system clock, which can be stepped away from the world's true time. */
final class WallClock implements Clock {
  /** They differ by more than an hour, which is what a collector believes after a reboot. */
  private static final List<Duration> OFFSETS =
      List.of(
          Duration.ZERO,
          Duration.ZERO,
          Duration.ofHours(-3),
          Duration.ofDays(-730),
          Duration.ofHours(8),
          Duration.ofDays(730));

  private final World world;
  private final String machine;
  private Duration ahead = Duration.ZERO;

  WallClock(World world, String machine) {
    this.world = world;
    this.machine = machine;
  }

  void stepAtRandom() {
    ahead = OFFSETS.get(world.random.nextInt(OFFSETS.size()));
    world.log(machine, "its clock is now ahead by " + ahead);
    world.referee.count("clock-step");
  }

  @Override
  public Instant now() {
    return world.now().plus(ahead);
  }

  @Override
  public Duration monotonic() {
    return world.monotonic();
  }
}

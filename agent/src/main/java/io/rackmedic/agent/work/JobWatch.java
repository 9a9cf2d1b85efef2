package io.rackmedic.agent.work;

import io.rackmedic.agent.host.Host;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.trial.TestResult;
import io.rackmedic.core.trial.TestVerdict;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Keeps looking for a job while a test runs, so that the test gives way to it. */
public final class JobWatch {
  /** Begins the summary of a result that was given up. */
  public static final String GAVE_WAY = "it gave way to a job: ";

  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(2);

  private final Host host;
  private final Predicate<String> devices;
  private final Clock clock;
  private Duration lookedAt;
  private Optional<String> found = Optional.empty();

  public JobWatch(Host host, Predicate<String> devices, Clock clock) {
    this.host = host;
    this.devices = devices;
    this.clock = clock;
    this.lookedAt = clock.monotonic();
  }

  /** Cheap enough to ask many times a second. */
  public boolean hasSeenJob() {
    return found.isPresent()
        || (clock.monotonic().minus(lookedAt).compareTo(BETWEEN_LOOKS) >= 0 && look().isPresent());
  }

  private Optional<String> look() {
    try {
      found =
          found.isPresent()
              ? found
              : DeviceUsers.of(host.files(), devices).stream()
                  .filter(user -> !user.isMonitor() && !host.control().isOwnTest(user.pid()))
                  .findFirst()
                  .map(Object::toString);
    } catch (IOException e) {
      // The look before the test has already answered for this.
    }
    lookedAt = clock.monotonic();
    return found;
  }

  /** A result that a job may have had a hand in is no result. */
  public TestResult unlessDisturbed(TestResult result) {
    return look()
        .map(job ->
            new TestResult(
                result.test(),
                result.device(),
                TestVerdict.UNKNOWN,
                GAVE_WAY + job,
                Map.of(),
                Map.of(),
                null))
        .orElse(result);
  }
}

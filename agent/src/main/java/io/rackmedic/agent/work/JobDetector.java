package io.rackmedic.agent.work;

import io.rackmedic.agent.host.Host;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Keeps looking for a job while a test runs, so that the test gives way to it. */
public final class JobDetector {

  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  private final Host host;
  private final Predicate<String> devices;
  private final Clock clock;
  private final Set<String> earlier = new HashSet<>();
  private Duration lookedAt;
  private Optional<String> found = Optional.empty();

  public JobDetector(Host host, Predicate<String> devices, Clock clock) {
    this.host = host;
    this.devices = devices;
    this.clock = clock;
    this.lookedAt = clock.monotonic();
  }

  /** For a test that finds out by itself whether the jobs already on the GPUs are in its way. */
  public static JobDetector forNewGpuJobs(Host host, Clock clock) {
    Predicate<String> devices = DeviceUsers.GPUS.asMatchPredicate();
    var watch = new JobDetector(host, devices, clock);
    try {
      DeviceUsers.of(host.files(), devices).forEach(user -> watch.earlier.add(user.pid()));
    } catch (IOException e) {
      // Then no later look sees anything either.
    }
    return watch;
  }

  /** Whether the test was cancelled or a job has started. It may be asked many times a second. */
  public boolean mustStop(Transcript transcript) {
    return transcript.isCancelled() || hasSeenJob();
  }

  private boolean hasSeenJob() {
    return found.isPresent()
        || (clock.monotonic().minus(lookedAt).compareTo(POLL_INTERVAL) >= 0 && look().isPresent());
  }

  /** Whether a job has been seen so far. It does not look again. */
  public boolean wasDisturbed() {
    return found.isPresent();
  }

  /** Someone who watches the test with nvidia-smi does not disturb it. */
  private boolean isNewJob(DeviceUsers.User user) {
    return !user.isMonitor()
        && !user.name().equals("nvidia-smi")
        && !earlier.contains(user.pid())
        && !host.control().isOwnTest(user.pid());
  }

  private Optional<String> look() {
    try {
      found =
          found.isPresent()
              ? found
              : DeviceUsers.lasting(host, devices, this::isNewJob).map(Object::toString);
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
                "stopped early because a job started: " + job,
                Map.of(),
                Map.of(),
                null))
        .orElse(result);
  }
}

package io.rackmedic.collector.policy.config;

import java.time.Duration;

/**
 * How much repairing is too much.
 *
 * @param maxFailures attempts at one action on one node that did not cure it, in a day
 * @param backoff the wait after the first of those; each further one makes it four times as long
 * @param perNodeHourly all attempts on one node, good ones too, in an hour
 * @param fleetPerMinute orders to the whole fleet in a minute
 */
public record Limits(int maxFailures, Duration backoff, int perNodeHourly, int fleetPerMinute) {
  public static final Limits DEFAULT = new Limits(3, Duration.ofSeconds(15), 10, 120);
  public static final Duration FLEET_WINDOW = Duration.ofMinutes(1);
  public static final Duration DISRUPTION_WINDOW = Duration.ofHours(1);
  public static final Duration NODE_WINDOW = Duration.ofHours(1);
  public static final Duration FAILURE_WINDOW = Duration.ofDays(1);
}

package io.rackmedic.collector.fleet;

import io.rackmedic.collector.scheduler.Scheduler;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * The fleet's scheduler.
 *
 * @param lane runs one blocking call at a time
 * @param poll how often {@link Fleet#sweepScheduler} will be called
 */
public record Scheduling(Scheduler scheduler, Executor lane, Duration poll) {
  /** A sweep may itself take this long. */
  Duration staleAfter() {
    return poll.multipliedBy(2).plusSeconds(30);
  }
}

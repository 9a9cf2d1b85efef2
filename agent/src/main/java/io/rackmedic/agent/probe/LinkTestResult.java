package io.rackmedic.agent.probe;

import org.jspecify.annotations.Nullable;

/**
 * What one run of perftest or ibping showed.
 *
 * @param bytes the largest message size
 * @param gbps the average bandwidth at that size
 * @param usec the typical latency at that size; for ibping and timed runs, the average
 * @param problem why it is not ok
 * @param blamesLink whether the problem is the link's, and not that the test was never set up or
 *     finished
 */
public record LinkTestResult(
    boolean ok,
    String tool,
    @Nullable Long bytes,
    @Nullable Double gbps,
    @Nullable Double usec,
    @Nullable String problem,
    boolean blamesLink) {}

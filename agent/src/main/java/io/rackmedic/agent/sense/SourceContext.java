package io.rackmedic.agent.sense;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What a source may know beside the host. Each is asked from worker threads.
 *
 * @param held whether the node is on hold
 * @param settling whether links may still be training, so that their errors do not count
 */
public record SourceContext(
    Supplier<Duration> uptime,
    BooleanSupplier held,
    BooleanSupplier settling,
    CounterRises rises) {}

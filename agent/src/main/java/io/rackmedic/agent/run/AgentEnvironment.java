package io.rackmedic.agent.run;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Storage;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * Everything outside the agent's logic.
 *
 * @param loop runs one task at a time, and may wait for the storage
 * @param workers run what may block for long
 */
public record AgentEnvironment(
    Host host,
    Storage storage,
    List<Transport> collectors,
    Clock clock,
    RandomGenerator random,
    Executor loop,
    Executor workers) {}

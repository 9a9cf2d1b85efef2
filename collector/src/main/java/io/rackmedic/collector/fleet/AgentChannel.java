package io.rackmedic.collector.fleet;

import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One agent's connection, as the fleet uses it. No method blocks, and any thread may call them. */
public interface AgentChannel {
  void send(CollectorMessage message);

  void close(String reason);

  /** Empty if the agent does not answer in time, as an older one never does. */
  default CompletionStage<Optional<AgentMessage.Answer>> inquire(@Nullable String job) {
    return CompletableFuture.completedStage(Optional.empty());
  }

  /** The IP address that the connection comes from. */
  String address();

  /** The readings that came on this connection. They go with it. */
  SeriesTable readings();
}

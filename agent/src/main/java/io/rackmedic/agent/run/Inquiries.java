package io.rackmedic.agent.run;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.nccl.RasPort;
import io.rackmedic.core.job.NcclStatus;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * Answers the collector's questions about a job. They change nothing, so no hold or setting stops
 * them.
 */
final class Inquiries {
  private static final int MAX_AT_ONCE = 4;

  private final Host host;
  private final Executor loop;
  private final Executor workers;
  private final Consumer<AgentMessage> send;
  private final Semaphore room = new Semaphore(MAX_AT_ONCE);

  Inquiries(AgentEnvironment environment, Consumer<AgentMessage> send) {
    host = environment.host();
    loop = environment.loop();
    workers = environment.workers();
    this.send = send;
  }

  void take(CollectorMessage.Inquiry inquiry) {
    if (!room.tryAcquire()) {
      send.accept(
          new AgentMessage.Answer(
              inquiry.id(),
              List.of(),
              NcclStatus.unavailable("the agent is busy with other questions")));
      return;
    }
    workers.execute(() -> {
      try {
        String job = inquiry.job();
        var answer =
            new AgentMessage.Answer(
                inquiry.id(), addresses(), job == null ? null : RasPort.ask(host, job));
        loop.execute(() -> send.accept(answer));
      } finally {
        room.release();
      }
    });
  }

  private List<String> addresses() {
    try {
      return host.files().addresses();
    } catch (IOException e) {
      // The collector still has the address from which we connect.
      return List.of();
    }
  }
}

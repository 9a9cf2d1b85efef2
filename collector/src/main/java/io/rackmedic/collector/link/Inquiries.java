package io.rackmedic.collector.link;

import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The questions that one agent has yet to answer. Any thread may ask. */
final class Inquiries {
  private static final int MAX_OPEN = 8;
  private static final Duration FOR_ADDRESSES = Duration.ofSeconds(3);

  /** NCCL takes up to 10 s when a rank does not answer. */
  private static final Duration FOR_NCCL = Duration.ofSeconds(15);

  private final AtomicLong ids = new AtomicLong();
  private final Map<Long, CompletableFuture<Optional<AgentMessage.Answer>>> open =
      new ConcurrentHashMap<>();

  CompletionStage<Optional<AgentMessage.Answer>> ask(
      @Nullable String job, Consumer<CollectorMessage> send) {
    if (open.size() >= MAX_OPEN) {
      return CompletableFuture.completedStage(Optional.empty());
    }
    long id = ids.incrementAndGet();
    var answer = new CompletableFuture<Optional<AgentMessage.Answer>>();
    open.put(id, answer);
    send.accept(new CollectorMessage.Inquiry(id, job));
    return answer
        .completeOnTimeout(
            Optional.empty(),
            (job == null ? FOR_ADDRESSES : FOR_NCCL).toMillis(),
            TimeUnit.MILLISECONDS)
        .whenComplete((_, _) -> open.remove(id));
  }

  void take(AgentMessage.Answer answer) {
    Optional.ofNullable(open.get(answer.id()))
        .ifPresent(asked -> asked.complete(Optional.of(answer)));
  }
}

package io.rackmedic.collector.fleet;

import io.rackmedic.collector.bmc.BmcAnswer;
import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.collector.bmc.PowerJob;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The fleet's side of the jobs on BMCs, one for each node. It is for the fleet's thread. */
final class BmcLink {
  private final @Nullable PowerControl control;
  private final Clock clock;
  private final Executor thread;
  private final BiConsumer<String, Input> fleet;
  private final Map<String, PowerJob> jobs = new HashMap<>();

  BmcLink(
      @Nullable PowerControl control,
      Clock clock,
      Executor thread,
      BiConsumer<String, Input> fleet) {
    this.control = control;
    this.clock = clock;
    this.thread = thread;
    this.fleet = fleet;
  }

  /** Returns what starts the job. Its order is as old as this call, however late that is run. */
  Runnable prepare(String node, BmcRequest request) {
    cancel(node);
    if (control == null) {
      return () -> {};
    }
    var job = new PowerJob(node, request, control, clock);
    jobs.put(node, job);
    return () -> job.start(answer -> thread.execute(() -> ended(node, job, request, answer)));
  }

  /** A job that was cancelled has stopped looking early, so its answer proves nothing. */
  private void ended(String node, PowerJob job, BmcRequest request, BmcAnswer answer) {
    if (jobs.remove(node, job)) {
      tell(node, request, answer);
    }
  }

  void tell(String node, BmcRequest request, BmcAnswer answer) {
    fleet.accept(node, new Input.BmcAnswered(request.repairId(), request.kind(), answer));
  }

  void cancel(String node) {
    Optional.ofNullable(jobs.remove(node)).ifPresent(PowerJob::cancel);
  }

  void cancelAll() {
    List.copyOf(jobs.keySet()).forEach(this::cancel);
  }
}

package io.rackmedic.collector.scheduler;

import io.rackmedic.collector.policy.node.JobOrder;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Carries out the orders for one node's jobs, each once. One that fails holds up no drain, and is
 * tried again after the next sweep.
 */
final class JobActions {
  private final List<JobOrder> done = new ArrayList<>();
  private final List<JobOrder> failed = new ArrayList<>();

  boolean isAnyDue(List<JobOrder> orders) {
    return orders.stream().anyMatch(order -> done.stream().noneMatch(order::isSameAs));
  }

  /** An order can lapse and come again, as while a capture is saved. It stays done meanwhile. */
  void forgetAllBut(List<Job> running) {
    for (List<JobOrder> orders : List.of(done, failed)) {
      orders.removeIf(order -> running.stream().noneMatch(job -> job.id().equals(order.job())));
    }
  }

  /** The history hears what came of each, and of its first failure. */
  void carryOut(Scheduler scheduler, String node, List<JobOrder> orders, Consumer<String> history) {
    for (JobOrder order : orders) {
      if (!isAnyDue(List.of(order))) {
        continue;
      }
      try {
        carryOut(scheduler, node, order, history);
        done.add(order);
      } catch (IOException e) {
        if (failed.stream().noneMatch(order::isSameAs)) {
          failed.add(order);
          String what = order.kind() == JobOrder.Kind.NOTE ? "leave a note on" : "end";
          history.accept(
              "cannot "
                  + what
                  + " job "
                  + order.job()
                  + " yet: "
                  + Texts.clip(Texts.reason(e), 300));
        }
      }
    }
  }

  private static void carryOut(
      Scheduler scheduler, String node, JobOrder order, Consumer<String> history)
      throws IOException {
    if (order.kind() == JobOrder.Kind.NOTE) {
      scheduler.noteOnJob(node, order.job(), order.why());
      return;
    }
    String job = "job " + order.job();
    switch (scheduler.requeue(node, order.job(), order.kind() == JobOrder.Kind.END)) {
      case REQUEUED -> history.accept(job + " was requeued");
      case CANCELLED -> history.accept(job + " was cancelled");
      case NOT_REQUEUEABLE ->
          history.accept(job + " cannot be started again, so it is left running");
      case GONE -> {}
    }
  }
}

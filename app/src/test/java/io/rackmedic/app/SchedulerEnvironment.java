package io.rackmedic.app;

import io.rackmedic.collector.scheduler.Scheduler;

/** A scheduler with the nodes gpu001 to gpu003, as its administrator and its users reach it. */
interface SchedulerEnvironment extends AutoCloseable {
  /** Our adapter for it. */
  Scheduler scheduler();

  /** Starts a job, and returns its id once it runs. */
  String startJob(String node) throws Exception;

  void endJob(String id) throws Exception;

  /** As an administrator would, whether or not we have drained it. */
  void drain(String node) throws Exception;

  void resume(String node) throws Exception;

  /** The node stops answering the scheduler, as when it hangs. */
  void powerOff(String node) throws Exception;

  /** It boots, and answers again. */
  void powerOn(String node) throws Exception;

  /** Lets the time pass that a node's tests would take after its boot, where that matters. */
  default void awaitBootIsPast() throws InterruptedException {}

  /** By the scheduler's own tools. */
  boolean takesJobs(String node) throws Exception;

  @Override
  default void close() {}
}

package io.rackmedic.app.simulation;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.SchedulerStatus;

/** What places jobs in the simulation. It knows who made each drain. */
interface SimulatedScheduler {
  /** What the collector is given; null if the site has no scheduler. */
  Scheduler adapter();

  boolean knows(String node);

  boolean takesJobs(String node);

  /** Whether a person has drained or cordoned it. */
  default boolean isDrainedByPerson(String node) {
    return false;
  }

  /** Whether someone else has drained or reserved it to work on it, which counts as a hold. */
  default boolean isClaimed(String node) {
    return isDrainedByPerson(node);
  }

  default boolean mayBeClaimed(String node) {
    return isDrainedByPerson(node) || isClaimed(node);
  }

  /** Whether the scheduler has lost touch with a node that it expects to run. */
  default boolean isUnresponsive(String node) {
    return false;
  }

  /** Whether the collector's drain is in force. */
  boolean isDrainedByCollector(String node);

  default SchedulerStatus.Operands operands(String node) {
    return SchedulerStatus.Operands.NONE;
  }

  /** What it does by itself as time passes. */
  default void step() {}

  default void booted(String node) {}

  default void jobEnded(String node) {}

  /** Now and then, an administrator or a tool does something to the node, or undoes it. */
  default void changeAtRandom(String node) {}

  /** Administrators and tools undo what they did to the node. */
  default void undoChanges(String node) {}

  default String describe(String node) {
    return "";
  }

  /** With no scheduler, the site keeps jobs off the nodes that the collector marks. */
  record None(World world) implements SimulatedScheduler {
    @Override
    public Scheduler adapter() {
      return null;
    }

    @Override
    public boolean knows(String node) {
      return true;
    }

    @Override
    public boolean takesJobs(String node) {
      return world.machine(node).power() == Machine.Power.ON && !isDrainedByCollector(node);
    }

    @Override
    public boolean isDrainedByCollector(String node) {
      return world.published.isMarkedOut(node) || world.published.isTestPartner(node);
    }
  }
}

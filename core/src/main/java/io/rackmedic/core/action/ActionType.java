package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** The names of the actions, as settings and metrics use them. */
public enum ActionType implements Word {
  LOAD_MODULE(Reach.HARMLESS),
  MAKE_DEVICE_NODES(Reach.HARMLESS),
  BRING_UP_INTERFACE(Reach.HARMLESS),
  START_SERVICE(Reach.HARMLESS),
  RESTART_OPENSM(Reach.WIDE),
  TEST_LINK(Reach.TEST),
  TEST_GPUS(Reach.TEST),
  RUN_PROBE(Reach.TEST),
  SAVE_CAPTURE(Reach.HARMLESS),
  RESTART_DEVICE_PLUGIN(Reach.HARMLESS),
  RESTART_KUBELET(Reach.WIDE),
  RESET_PORT(Reach.DISRUPTIVE),
  RESTART_OPENIBD(Reach.DISRUPTIVE),
  RESET_GPU(Reach.DISRUPTIVE),
  RELOAD_GPU_DRIVER(Reach.DISRUPTIVE),
  REBOOT(Reach.DISRUPTIVE);

  private enum Reach {
    HARMLESS,
    /** Jobs survive it, and it is felt beyond the node. */
    WIDE,
    TEST,
    DISRUPTIVE
  }

  private final Reach reach;

  ActionType(Reach reach) {
    this.reach = reach;
  }

  /** Whether it can run beside jobs without asking. */
  public boolean isHarmless() {
    return reach == Reach.HARMLESS;
  }

  /** A test loads the node and changes nothing. */
  public boolean isTest() {
    return reach == Reach.TEST;
  }

  /** Whether it is a repair that would kill a job. */
  public boolean isDisruptive() {
    return reach == Reach.DISRUPTIVE;
  }

  /** Whether no monitor may have the GPUs open meanwhile. */
  public boolean needsGpusAlone() {
    return this == RESET_GPU || this == RELOAD_GPU_DRIVER;
  }

  /** The one that the collector does itself, through the scheduler. */
  public boolean isSchedulers() {
    return this == RESTART_DEVICE_PLUGIN;
  }
}

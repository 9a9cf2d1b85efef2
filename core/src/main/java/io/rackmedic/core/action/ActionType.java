package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** The names of the actions, as settings and metrics use them. */
public enum ActionType implements Word {
  LOAD_MODULE(Impact.HARMLESS),
  MAKE_DEVICE_NODES(Impact.HARMLESS),
  BRING_UP_INTERFACE(Impact.HARMLESS),
  START_SERVICE(Impact.HARMLESS),
  RESTART_OPENSM(Impact.WIDE),
  TEST_LINK(Impact.TEST),
  TEST_GPUS(Impact.TEST),
  TEST_BURN(Impact.TEST),
  TEST_COPIES(Impact.TEST),
  TEST_NCCL(Impact.TEST),
  RUN_PROBE(Impact.TEST),
  SAVE_CAPTURE(Impact.HARMLESS),
  RESTART_DEVICE_PLUGIN(Impact.HARMLESS),
  RESTART_KUBELET(Impact.WIDE),
  RESET_PORT(Impact.DISRUPTIVE),
  RESTART_OPENIBD(Impact.DISRUPTIVE),
  RESET_GPU(Impact.DISRUPTIVE),
  RELOAD_GPU_DRIVER(Impact.DISRUPTIVE),
  RUN_SCRIPT(Impact.DISRUPTIVE),
  REBOOT(Impact.DISRUPTIVE),
  POWER_CYCLE(Impact.DISRUPTIVE);

  private enum Impact {
    HARMLESS,
    /** Jobs survive it, and it is felt beyond the node. */
    WIDE,
    TEST,
    DISRUPTIVE
  }

  private final Impact impact;

  ActionType(Impact impact) {
    this.impact = impact;
  }

  /** Whether it can run beside jobs without asking. */
  public boolean isHarmless() {
    return impact == Impact.HARMLESS;
  }

  /** A test loads the node and changes nothing. */
  public boolean isTest() {
    return impact == Impact.TEST;
  }

  /** Whether it is a repair that would kill a job. */
  public boolean isDisruptive() {
    return impact == Impact.DISRUPTIVE;
  }

  /** Whether the node boots afterwards. */
  public boolean endsBoot() {
    return this == REBOOT || this == POWER_CYCLE;
  }

  /** Whether no monitor may have the GPUs open meanwhile. */
  public boolean needsGpusAlone() {
    return this == RESET_GPU || this == RELOAD_GPU_DRIVER || this == RUN_SCRIPT;
  }

  /** The one that the collector does itself, through the scheduler. */
  public boolean isSchedulers() {
    return this == RESTART_DEVICE_PLUGIN;
  }
}

package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** The names of the actions, as settings and metrics use them. */
public enum ActionType implements Word {
  LOAD_MODULE,
  MAKE_DEVICE_NODES,
  BRING_UP_INTERFACE,
  START_SERVICE,
  RESTART_OPENSM,
  TEST_LINK,
  TEST_GPUS,
  RUN_PROBE;

  /** Whether it can run beside jobs. A subnet manager's restart reaches the whole fabric. */
  public boolean isHarmless() {
    return this == LOAD_MODULE
        || this == MAKE_DEVICE_NODES
        || this == BRING_UP_INTERFACE
        || this == START_SERVICE;
  }

  /** A test loads the node and changes nothing. */
  public boolean isTest() {
    return this == TEST_LINK || this == TEST_GPUS || this == RUN_PROBE;
  }
}

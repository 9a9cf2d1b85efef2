package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** The names of the actions, as settings and metrics use them. */
public enum ActionType implements Word {
  LOAD_MODULE,
  MAKE_DEVICE_NODES,
  BRING_UP_INTERFACE,
  START_SERVICE,
  RESTART_OPENSM;

  /** Whether it can run beside jobs. A subnet manager's restart reaches the whole fabric. */
  public boolean isHarmless() {
    return this != RESTART_OPENSM;
  }
}

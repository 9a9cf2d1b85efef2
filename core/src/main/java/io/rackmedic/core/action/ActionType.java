package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** The names of the actions, as settings and metrics use them. */
public enum ActionType implements Word {
  LOAD_MODULE,
  MAKE_DEVICE_NODES
}

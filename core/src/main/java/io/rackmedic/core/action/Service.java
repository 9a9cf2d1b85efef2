package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** The daemons that an agent may be told to start. */
public enum Service implements Word {
  NVIDIA_FABRICMANAGER,
  NVIDIA_PERSISTENCED
}

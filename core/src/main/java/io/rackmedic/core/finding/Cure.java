package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;

/** The least that a GPU's fault is known to take. */
public enum Cure implements Word {
  RESET,
  REBOOT,
  REPLACEMENT
}

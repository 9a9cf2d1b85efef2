package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;

/** How bad a finding is, mildest first. */
public enum Severity implements Word {
  INFO,
  DEGRADED,
  FAILED;

  public boolean isFault() {
    return this != INFO;
  }
}

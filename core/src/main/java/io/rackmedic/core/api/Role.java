package io.rackmedic.core.api;

import io.rackmedic.core.text.Word;

/** What a token is good for. */
public enum Role implements Word {
  /** The whole API. */
  ADMIN,
  /** Reading the API. */
  VIEWER,
  /** Sending alerts, as Alertmanager does. */
  ALERTS,
  /** Enrolling nodes. */
  JOIN,
  /** Speaking for the one node that it is named after. */
  NODE,
  /** Enrolling the one node that it is named after, which no other token then can. */
  NODE_JOIN;

  public boolean enrols() {
    return this == JOIN || this == NODE_JOIN;
  }
}

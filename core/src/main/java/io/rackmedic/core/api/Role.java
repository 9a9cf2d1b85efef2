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
  NODE
}

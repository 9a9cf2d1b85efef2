package io.rackmedic.core.api;

import io.rackmedic.core.text.BadInputException;

/** A command named a plan, a hold or a state that is no longer the node's. */
public final class ConflictException extends BadInputException {
  private static final long serialVersionUID = 1;

  public ConflictException(String message) {
    super(message);
  }
}

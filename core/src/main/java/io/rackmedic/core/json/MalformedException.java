package io.rackmedic.core.json;

import org.jspecify.annotations.Nullable;

/** JSON that is not what it should be. */
public final class MalformedException extends Exception {
  private static final long serialVersionUID = 1;

  public MalformedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

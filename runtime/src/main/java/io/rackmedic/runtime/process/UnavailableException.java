package io.rackmedic.runtime.process;

import org.jspecify.annotations.Nullable;

/** Something outside, such as the collector or a port, is not to be had. Shown without a trace. */
public final class UnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

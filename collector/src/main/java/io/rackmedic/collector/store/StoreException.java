package io.rackmedic.collector.store;

import io.rackmedic.core.text.Texts;
import org.jspecify.annotations.Nullable;

/** The database could not be read or written. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public StoreException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  static StoreException of(Exception cause) {
    return new StoreException(Texts.reason(cause), cause);
  }

  static StoreException deposed() {
    return new StoreException("another collector has taken over this database", null);
  }
}

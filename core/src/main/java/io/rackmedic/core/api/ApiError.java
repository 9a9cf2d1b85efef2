package io.rackmedic.core.api;

/** The body of every answer that is not a success. */
public record ApiError(String error) {
  /** On a standby's {@code /readyz}, so that a client with several addresses can pass it over. */
  public static final String STANDBY_HEADER = "Rackmedic-Standby";
}

package io.rackmedic.cli;

/** From sysexits.h. Codes 0 to 3 are verdicts. */
public final class ExitCodes {
  public static final int BAD_INPUT = 64;
  public static final int UNAVAILABLE = 69;
  public static final int INTERNAL_ERROR = 70;

  private ExitCodes() {}
}

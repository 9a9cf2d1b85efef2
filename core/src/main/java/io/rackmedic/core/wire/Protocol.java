package io.rackmedic.core.wire;

import java.time.Duration;

/** What both ends of the agent's WebSocket must agree on. */
public final class Protocol {
  public static final int VERSION = 1;
  public static final String PATH = "/agent/v1";
  public static final String NODE_HEADER = "Rackmedic-Node";
  public static final String JOIN_HEADER = "Rackmedic-Join";

  /** From an agent that has other collectors to turn to, and so can wait at a standby. */
  public static final String WAIT_HEADER = "Rackmedic-Wait";

  /** How often a standby tells such an agent that it is still there. */
  public static final Duration STANDBY_REMINDER = Duration.ofSeconds(15);

  public static final int MAX_MESSAGE_BYTES = 1 << 20;
  public static final int MAX_SERIES = 5000;

  private Protocol() {}
}

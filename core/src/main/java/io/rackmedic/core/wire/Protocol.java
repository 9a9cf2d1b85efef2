package io.rackmedic.core.wire;

/** What both ends of the agent's WebSocket must agree on. */
public final class Protocol {
  public static final int VERSION = 1;
  public static final String PATH = "/agent/v1";
  public static final String NODE_HEADER = "Rackmedic-Node";
  public static final String JOIN_HEADER = "Rackmedic-Join";
  public static final int MOST_MESSAGE_BYTES = 1 << 20;
  public static final int MOST_SERIES = 5000;

  private Protocol() {}
}

package io.rackmedic.core.api;

/** The bodies of the requests that change something. */
public final class Requests {
  private Requests() {}

  /** Names nodes by a hostlist. */
  public record Nodes(String nodes) {}

  /** Puts nodes on hold for a duration such as {@code 2h}. */
  public record NewHold(String nodes, String reason, String duration) {}

  /** Asks for a token. */
  public record NewToken(String name, Role role) {}
}

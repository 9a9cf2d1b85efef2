package io.rackmedic.agent.rdma;

/** A port's logical state, in the order of the numbers in its {@code state} file. */
public enum PortState {
  NOP,
  DOWN,
  INIT,
  ARMED,
  ACTIVE,
  ACTIVE_DEFER;

  public boolean isActive() {
    return this == ACTIVE || this == ACTIVE_DEFER;
  }
}

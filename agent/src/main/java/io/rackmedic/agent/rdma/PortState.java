package io.rackmedic.agent.rdma;

import java.util.Optional;
import java.util.stream.Stream;

/** A port's logical state, with its number in the {@code state} file. */
public enum PortState {
  NOP(0),
  DOWN(1),
  INIT(2),
  ARMED(3),
  ACTIVE(4),
  ACTIVE_DEFER(5);

  private final int number;

  PortState(int number) {
    this.number = number;
  }

  /** Reads a {@code state} file, such as {@code 4: ACTIVE}, by its number. */
  public static Optional<PortState> parse(String text) {
    return Stream.of(values()).filter(state -> text.startsWith(state.number + ":")).findFirst();
  }

  public boolean isActive() {
    return this == ACTIVE || this == ACTIVE_DEFER;
  }
}

package io.rackmedic.collector.bmc;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One node's BMC. Each call blocks, has a deadline, and keeps the password out of its errors. */
public interface Bmc {
  /** Whether a system has power. */
  enum Power {
    ON,
    OFF,
    CHANGING
  }

  /**
   * A computer that the BMC manages. What the BMC does not tell is empty.
   *
   * @param id where its state is read
   * @param control where it is switched; absent if the BMC cannot both cut and restore its power
   */
  record ManagedSystem(
      String id, String uuid, String serial, Power power, @Nullable String control) {}

  /** For people. */
  String address();

  List<ManagedSystem> systems() throws IOException;

  Power power(ManagedSystem system) throws IOException;

  /** Asks for the change, which follows later. After an error it may follow all the same. */
  void switchPower(ManagedSystem system, boolean on) throws IOException;
}

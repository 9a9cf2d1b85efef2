package io.rackmedic.agent.rdma;

/** A port's physical state, in the order of the numbers in its {@code phys_state} file. */
public enum PhysicalState {
  UNKNOWN("Unknown"),
  SLEEP("Sleep"),
  POLLING("Polling"),
  DISABLED("Disabled"),
  TRAINING("PortConfigurationTraining"),
  LINK_UP("LinkUp"),
  ERROR_RECOVERY("LinkErrorRecovery"),
  PHY_TEST("PhyTest");

  private final String label;

  PhysicalState(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }
}

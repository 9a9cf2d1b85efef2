package io.rackmedic.agent.host;

/** What the kernel announces. An announcement only says what is worth reading again. */
public enum Change {
  MODULES,
  DEVICE_NODES,
  /** A PCI or RDMA device has come or gone, or has got or lost its driver. */
  DEVICES,
  /** A network interface, its carrier or its addresses. */
  INTERFACES
}

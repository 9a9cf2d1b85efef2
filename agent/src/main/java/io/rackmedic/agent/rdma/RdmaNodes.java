package io.rackmedic.agent.rdma;

import io.rackmedic.agent.kernel.DeviceNodes;

/** The nodes that belong in {@code /dev/infiniband}. */
public record RdmaNodes(DeviceNodes nodes) {}

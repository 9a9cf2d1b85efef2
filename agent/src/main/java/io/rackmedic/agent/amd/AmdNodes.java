package io.rackmedic.agent.amd;

import io.rackmedic.agent.kernel.DeviceNodes;

/** The device nodes that compute on AMD GPUs needs. */
public record AmdNodes(DeviceNodes nodes) {}

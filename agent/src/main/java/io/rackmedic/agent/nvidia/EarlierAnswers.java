package io.rackmedic.agent.nvidia;

import java.util.Map;

/**
 * What NVML's earlier answers have shown, for the checks that need it while NVML gives none.
 *
 * @param unresponsive by PCI address
 * @param registered whether any GPU had registered with Fabric Manager when it last answered
 */
public record EarlierAnswers(Map<String, Unresponsive> unresponsive, boolean registered) {}

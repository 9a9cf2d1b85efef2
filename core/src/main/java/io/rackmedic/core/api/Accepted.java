package io.rackmedic.core.api;

import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.Map;

/**
 * The answer to {@code POST acceptances}.
 *
 * @param accepted the faults that were accepted, by node
 */
public record Accepted(List<NodeView> nodes, Map<String, List<Finding>> accepted) {}

package io.rackmedic.core.api;

import java.util.List;
import java.util.Map;

/**
 * The answer to {@code POST releases}.
 *
 * @param ended the holds that it ended, by node
 */
public record Released(List<NodeView> nodes, Map<String, List<HoldView>> ended) {}

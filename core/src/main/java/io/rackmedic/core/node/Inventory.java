package io.rackmedic.core.node;

import java.util.List;
import java.util.Map;

/**
 * The hardware and software of a node.
 *
 * @param versions by component, such as {@code kernel} or {@code nvidia-driver}
 */
public record Inventory(List<Gpu> gpus, List<Port> ports, Map<String, String> versions) {
  public static final Inventory EMPTY = new Inventory(List.of(), List.of(), Map.of());
}

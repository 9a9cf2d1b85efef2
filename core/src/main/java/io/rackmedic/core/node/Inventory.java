package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The hardware and software of a node.
 *
 * @param versions by component, such as {@code kernel} or {@code nvidia-driver}
 * @param traits null from an agent that is too old to tell
 */
public record Inventory(
    List<Gpu> gpus, List<Port> ports, Map<String, String> versions, @Nullable Traits traits) {
  public static final Inventory EMPTY = new Inventory(List.of(), List.of(), Map.of(), null);

  private static final int MAX_DEVICES = 256;

  public Inventory {
    gpus = Bounds.first(gpus, MAX_DEVICES);
    ports = Bounds.first(ports, MAX_DEVICES);
    versions = Bounds.texts(versions, 64, 256);
  }
}

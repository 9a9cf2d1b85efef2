package io.rackmedic.collector.policy;

import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Which GPU or adapter is in which place, so that a part keeps its record when it is moved. */
final class Parts {
  private static final int MOST_KEPT = 256;

  private Parts() {}

  /** Empty for a part that is no longer in this node. */
  static Optional<String> deviceOf(Draft node, String key) {
    return key.equals(HealingRecord.NODE) || !key.contains(" ")
        ? Optional.of(key)
        : node.parts.entrySet().stream()
            .filter(part -> part.getValue().equals(key))
            .map(Map.Entry::getKey)
            .sorted()
            .findFirst();
  }

  /**
   * Notes which part is in which place. One that is new here brings its record from the node that
   * it has left.
   */
  static void takeStock(Draft node) {
    // A GPU that has fallen off the bus no longer says who it is.
    var parts = new HashMap<>(node.parts.size() < MOST_KEPT ? node.parts : Map.of());
    parts.putAll(partsOf(node.inventory));
    parts.forEach((device, part) -> {
      if (!node.parts.containsValue(part)) {
        node.around
            .fleet()
            .formerHome(part)
            .filter(home ->
                !home.name().equals(node.name)
                    && !(home.isUp() && partsOf(home.stored().inventory()).containsValue(part)))
            .ifPresent(home -> Scores.inherit(node, device, part, home));
      }
    });
    node.parts = parts.equals(node.parts) ? node.parts : Map.copyOf(parts);
  }

  private static Map<String, String> partsOf(Inventory inventory) {
    var parts = new HashMap<String, String>();
    inventory
        .gpus()
        .forEach(gpu ->
            Optional.ofNullable(gpu.uuid() != null ? gpu.uuid() : gpu.serial())
                .ifPresent(id -> parts.put(gpu.pci(), "GPU " + Texts.clip(id, 80))));
    inventory
        .ports()
        .forEach(port ->
            Optional.ofNullable(port.guid())
                .ifPresent(guid ->
                    parts.put(port.name(), "port " + Texts.clip(guid, 40) + "/" + port.port())));
    return parts;
  }
}

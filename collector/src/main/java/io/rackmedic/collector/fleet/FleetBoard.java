package io.rackmedic.collector.fleet;

import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.node.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The fleet as readers see it. They never wait for the thread that changes it. */
public final class FleetBoard {
  /** A node, and its connection while it is up. */
  public record Entry(NodeView view, Inventory inventory, @Nullable AgentChannel channel) {
    public SeriesTable readings() {
      return channel == null ? SeriesTable.EMPTY : channel.readings();
    }
  }

  private final ConcurrentSkipListMap<String, Entry> entries = new ConcurrentSkipListMap<>();
  private volatile boolean storeWorks = true;

  /** In the order of their names. */
  public List<Entry> all() {
    return List.copyOf(entries.values());
  }

  public Optional<NodeView> find(String node) {
    return Optional.ofNullable(entries.get(node)).map(Entry::view);
  }

  public Optional<Entry> entry(String node) {
    return Optional.ofNullable(entries.get(node));
  }

  public boolean storeWorks() {
    return storeWorks;
  }

  void show(NodeView view, Inventory inventory, @Nullable AgentChannel channel) {
    entries.put(view.name(), new Entry(view, inventory, view.up() ? channel : null));
  }

  void setStoreWorks(boolean works) {
    storeWorks = works;
  }
}

package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.Circumstances;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Switch;
import io.rackmedic.core.node.Inventory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
  private volatile Summary summary = new Summary(Switch.RUNNING, Circumstances.Link.NONE, 1);

  /**
   * What concerns the fleet as a whole.
   *
   * @param mostOut how many nodes may be out of service
   */
  public record Summary(Switch automation, Circumstances.Link scheduler, int mostOut) {}

  public Summary summary() {
    return summary;
  }

  /** The open incidents, oldest first. */
  public List<Incident.View> incidents() {
    var members = new HashMap<Incident, List<String>>();
    entries.forEach((name, entry) ->
        Optional.ofNullable(entry.view().careOrNone().incident())
            .ifPresent(
                incident -> members.computeIfAbsent(incident, _ -> new ArrayList<>()).add(name)));
    return members.entrySet().stream()
        .map(each -> new Incident.View(each.getKey(), each.getValue()))
        .sorted(Comparator.comparing(view -> view.incident().openedAt()))
        .toList();
  }

  void show(Summary latest) {
    summary = latest;
  }

  void remove(String node) {
    entries.remove(node);
  }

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

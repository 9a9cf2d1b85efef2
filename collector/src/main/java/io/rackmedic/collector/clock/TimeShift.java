package io.rackmedic.collector.clock;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.store.NodeDocument;
import io.rackmedic.collector.store.NodeDocuments;
import io.rackmedic.core.api.Repair;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Moves every moment in a stored value alike, so that the times between them stay as they were. */
record TimeShift(Duration by) {
  NodeState of(NodeState node) {
    Repair running = node.repairs().running();
    return NodeDocuments.restore(
        node.name(),
        of(NodeDocuments.of(node), NodeDocument.class),
        node.lastHeard().plus(by),
        running == null ? null : of(running, Repair.class));
  }

  <T> T of(T value, Class<T> type) {
    return type.cast(requireNonNull(shift(value)));
  }

  /** By reflection, so that a moment that is added to a document cannot be forgotten here. */
  private @Nullable Object shift(@Nullable Object value) {
    return switch (value) {
      case null -> null;
      case Instant moment -> moment.plus(by);
      // Its start and end are by Alertmanager's clock.
      case NodeDocument.Alert alert ->
          new NodeDocument.Alert(
              alert.id(),
              alert.finding(),
              alert.startsAt(),
              alert.resolvedAt(),
              alert.heardAt().plus(by),
              alert.freshUntil().plus(by));
      case List<?> items -> items.stream().map(this::shift).toList();
      case Map<?, ?> entries -> {
        var shifted = new LinkedHashMap<Object, @Nullable Object>();
        entries.forEach((key, entry) -> shifted.put(key, shift(entry)));
        yield shifted;
      }
      case Record record -> shiftComponents(record);
      default -> value;
    };
  }

  private Object shiftComponents(Record record) {
    RecordComponent[] components = record.getClass().getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    @Nullable Object[] values = new Object[components.length];
    try {
      for (int index = 0; index < components.length; index++) {
        types[index] = components[index].getType();
        values[index] = shift(components[index].getAccessor().invoke(record));
      }
      return record.getClass().getDeclaredConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot copy " + record.getClass(), e);
    }
  }
}

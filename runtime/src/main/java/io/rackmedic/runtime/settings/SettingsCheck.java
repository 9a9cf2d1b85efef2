package io.rackmedic.runtime.settings;

import io.rackmedic.core.text.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Finds all the mistakes in a settings file. Each parser stops at its first, so the piece that is
 * at fault is taken out and the rest is read again.
 */
public final class SettingsCheck {
  private static final int MAX_MISTAKES = 200;

  private final Value document;
  private final List<String> mistakes = new ArrayList<>();

  /** What has lost a piece may now lack a key, which is no mistake of the file's. */
  private final Set<Node> shortened = Collections.newSetFromMap(new IdentityHashMap<>());

  private SettingsCheck(Value document) {
    this.document = document;
  }

  /**
   * Variables and flags play no part.
   *
   * @param whole makes the checks across keys, which are sure only once each key is right by itself
   */
  public static List<String> mistakesIn(
      Path file, List<Setting<?>> known, Consumer<Settings> whole) {
    try {
      var check = new SettingsCheck(Settings.document(file));
      check.repeat(() -> Settings.ofDocument(check.document, known));
      if (check.mistakes.isEmpty()) {
        check.repeat(() -> whole.accept(Settings.ofDocument(check.document, known)));
      }
      return check.mistakes.stream().distinct().toList();
    } catch (BadInputException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  private void repeat(Runnable reading) {
    while (mistakes.size() < MAX_MISTAKES) {
      try {
        reading.run();
        return;
      } catch (BadInputException e) {
        List<Node> places = e instanceof Mistake mistake ? mistake.places() : List.of();
        if (places.isEmpty() || !shortened.contains(places.getFirst())) {
          mistakes.add(String.valueOf(e.getMessage()));
        }
        if (places.stream()
            .noneMatch(place ->
                remove(
                    document.node(), place, Collections.newSetFromMap(new IdentityHashMap<>())))) {
          return;
        }
      }
    }
  }

  /** An alias can lead back to a node that holds it, so each is searched once. */
  private boolean remove(Node parent, Node piece, Set<Node> searched) {
    if (!searched.add(parent)) {
      return false;
    }
    boolean removed =
        switch (parent) {
          case MappingNode mapping ->
              mapping
                  .getValue()
                  .removeIf(entry ->
                      entry.getKeyNode().equals(piece) || entry.getValueNode().equals(piece));
          case SequenceNode list -> list.getValue().removeIf(piece::equals);
          default -> false;
        };
    if (removed) {
      shortened.add(parent);
    }
    return removed || children(parent).stream().anyMatch(child -> remove(child, piece, searched));
  }

  private static List<Node> children(Node parent) {
    return switch (parent) {
      case MappingNode mapping -> mapping.getValue().stream().map(NodeTuple::getValueNode).toList();
      case SequenceNode list -> list.getValue();
      default -> List.of();
    };
  }
}

package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.text.BadInputException;
import java.util.stream.Stream;

/** Refuses an operator's command that makes no sense now. */
final class Refusals {
  private static final int LONGEST_TEXT = 400;

  private Refusals() {}

  /** The first argument of the format is the node's name, and the details follow. */
  static BadInputException of(NodeState node, String format, Object... details) {
    return new BadInputException(message(node, format, details));
  }

  /** For a command that names something which the node no longer has. */
  static ConflictException conflict(NodeState node, String format) {
    return new ConflictException(message(node, format + " Nothing was changed."));
  }

  private static String message(NodeState node, String format, Object... details) {
    Object[] all = Stream.concat(Stream.of(node.name()), Stream.of(details)).toArray();
    return (format + " See 'rackmedic explain %1$s'.").formatted(all);
  }

  static void requireShortText(String text, String request) {
    if (text.isBlank() || text.length() > LONGEST_TEXT) {
      throw new BadInputException(request + ", in 1 to " + LONGEST_TEXT + " characters.");
    }
  }

  static void requireAgent(NodeState node) {
    if (!node.isUp()) {
      throw of(node, "The agent of %s is not connected.");
    }
  }

  static void requireNoRepair(NodeState node) {
    Repair running = node.repairs().running();
    if (running != null) {
      throw of(node, "%2$s is running on %1$s. Wait for its end.", running.action().title());
    }
  }
}

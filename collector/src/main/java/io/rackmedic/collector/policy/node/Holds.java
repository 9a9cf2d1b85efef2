package io.rackmedic.collector.policy.node;

import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.Secrets;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's holds. It is on hold for as long as any of them lasts.
 *
 * @param stack those that were set at the collector, oldest first
 * @param shared whether the stack has had two at once since it was last empty
 * @param local the one that was set on the node itself
 */
public record Holds(List<Hold> stack, boolean shared, @Nullable Hold local)
    implements NodeState.Part {
  public static final Holds NONE = new Holds(List.of(), false, null);

  public Holds {
    shared = stack.size() > 1 || (shared && !stack.isEmpty());
  }

  public static String idOf(Hold hold) {
    return Secrets.hash(hold.author() + "\n" + hold.until() + "\n" + hold.reason()).substring(0, 8);
  }

  /** The one in the stack that lasts longest. It stands for all of them, as for the agent. */
  public @Nullable Hold central() {
    return stack.isEmpty() ? null : Collections.max(stack, Comparator.comparing(Hold::until));
  }

  /**
   * The one that is meant when an operator names none: their own latest. Anyone may end a hold that
   * has been alone all along, since one script may set it and another end it.
   */
  public Optional<Hold> impliedFor(String operator) {
    return stack.reversed().stream()
        .filter(hold -> !shared || hold.author().equals(operator))
        .findFirst();
  }

  public Holds adding(Hold hold, Predicate<Hold> replaced) {
    Stream<Hold> kept = stack.stream().filter(replaced.negate());
    return new Holds(Stream.concat(kept, Stream.of(hold)).toList(), shared, local);
  }

  public Holds without(Hold hold) {
    return new Holds(stack.stream().filter(other -> !other.equals(hold)).toList(), shared, local);
  }

  public Holds withLocal(@Nullable Hold hold) {
    return new Holds(stack, shared, hold);
  }

  public List<HoldView> view() {
    return Stream.concat(
            stack.stream().map(hold -> HoldView.of(idOf(hold), hold, false)),
            Stream.ofNullable(local).map(hold -> HoldView.of(idOf(hold), hold, true)))
        .toList();
  }
}

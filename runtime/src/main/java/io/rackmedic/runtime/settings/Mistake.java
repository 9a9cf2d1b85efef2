package io.rackmedic.runtime.settings;

import io.rackmedic.core.text.BadInputException;
import java.util.List;
import org.yaml.snakeyaml.nodes.Node;

/** A mistake in a piece of YAML. It knows the piece, so that a check can go on without that. */
final class Mistake extends BadInputException {
  private static final long serialVersionUID = 1;

  private final transient List<Node> places;

  /** The places are from the narrowest to the widest, and may be in several files. */
  Mistake(String message, List<Node> places) {
    super(message);
    this.places = places;
  }

  List<Node> places() {
    return places;
  }
}

package io.rackmedic.core.testing;

import java.util.Collection;
import java.util.Optional;

/** The middle of some measurements. */
public final class Medians {
  private Medians() {}

  /** Of two in the middle the higher, so that one slow device of two is not the standard. */
  public static Optional<Double> of(Collection<Double> values) {
    return values.stream().sorted().skip(values.size() / 2).findFirst();
  }
}

package io.rackmedic.core.testing;

import io.rackmedic.core.text.Bounds;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One device's speeds in its tests, oldest first. The first few stay for good, so that a slow
 * decline shows too.
 *
 * @param of the part and the conditions that they were measured under. Others start a new trend.
 */
public record Trend(String of, List<Double> speeds) {
  private static final int COMPARED = 3;
  private static final int KEPT = 12;

  /** Between runs, a sound GPU's burn differs by some percent with the room's heat. */
  private static final double LEAST_SHARE = 0.93;

  public Trend {
    of = Texts.clip(of, 400);
    speeds = Bounds.first(speeds, KEPT);
  }

  public Trend with(double speed) {
    var all = new ArrayList<>(speeds);
    if (all.size() == KEPT) {
      all.remove(COMPARED);
    }
    all.add(speed);
    return new Trend(of, List.copyOf(all));
  }

  /** The median of the first tests and that of the latest. */
  public record Decline(double first, double latest) {}

  public Optional<Decline> decline() {
    if (speeds.size() < 2 * COMPARED) {
      return Optional.empty();
    }
    double first = Medians.of(speeds.subList(0, COMPARED)).orElseThrow();
    double latest = Medians.of(speeds.reversed().subList(0, COMPARED)).orElseThrow();
    return latest < LEAST_SHARE * first
        ? Optional.of(new Decline(first, latest))
        : Optional.empty();
  }
}

package io.rackmedic.core.api;

import io.rackmedic.core.action.Outcome;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one action has fared.
 *
 * @param rate cured over all attempts that ran and could be judged; absent if none did
 */
public record SuccessRate(
    String action, long repaired, long attempts, long refused, @Nullable Double rate) {
  /** The body of {@code GET success-rates}. */
  public record Page(Instant since, List<SuccessRate> actions) {}

  public static List<SuccessRate> of(Collection<Repair> repairs) {
    return repairs.stream()
        .filter(repair -> repair.outcome() != null)
        .collect(
            Collectors.groupingBy(
                repair -> repair.action().type(), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(each -> ofAction(each.getKey().word(), each.getValue()))
        .toList();
  }

  private static SuccessRate ofAction(String action, List<Repair> ended) {
    long repaired = count(ended, Outcome.REPAIRED);
    long refused = count(ended, Outcome.REFUSED);
    long attempts = ended.size() - refused - count(ended, Outcome.UNVERIFIED);
    return new SuccessRate(
        action, repaired, attempts, refused, attempts == 0 ? null : (double) repaired / attempts);
  }

  private static long count(List<Repair> repairs, Outcome outcome) {
    return repairs.stream().filter(repair -> repair.outcome() == outcome).count();
  }
}

package io.rackmedic.core.api;

import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A test as far as it has come.
 *
 * @param total how many results there will be, as far as that is known
 * @param activity what is running or being waited for
 * @param verdict absent until the run has ended
 */
public record TestRun(
    String id,
    TestRequest request,
    String author,
    Instant startedAt,
    int total,
    List<String> activity,
    List<Entry> results,
    @Nullable TestVerdict verdict) {
  /** One result, and whose it is. */
  public record Entry(String node, TestResult result) {}
}

package io.rackmedic.app.simulation;

import java.util.function.Consumer;

/** Reports each failure as soon as it is found, and how far a long run has come. */
final class Progress implements Consumer<Seeds.Result> {
  private static final int SEEDS_BETWEEN_REPORTS = 100;

  private final int total;
  private int done;
  private int failed;

  Progress(int total) {
    this.total = total;
  }

  @Override
  public synchronized void accept(Seeds.Result result) {
    done++;
    failed += result.violations().isEmpty() ? 0 : 1;
    result.failures().forEach(failure -> System.out.println("FAILED " + failure));
    if (done % SEEDS_BETWEEN_REPORTS == 0 || done == total) {
      System.out.println(done + " of " + total + " seeds done, " + failed + " failed");
    }
  }
}

package io.rackmedic.collector.job;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.job.JobRun;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the nodes on which the jobs of unusually many users fail. It counts users and not jobs,
 * because one user's bug fails any number of jobs.
 */
final class FailingNodes {
  static final String CHECK = "jobs";
  static final Duration WINDOW = Duration.ofDays(3);

  private static final int FEWEST_USERS = 3;

  /** The chance that any node of a sound group is named. */
  private static final double FALSE_ALARMS = 0.01;

  /** For each node and user, the failed jobs less the completed ones. */
  private final Map<String, Map<String, Integer>> balances = new HashMap<>();

  private record Users(String node, long all, long failing) {}

  void take(JobRun run) {
    if (run.state().isFailure() || run.state() == JobRun.State.COMPLETED) {
      run.nodeNames()
          .forEach(node ->
              balances
                  .computeIfAbsent(node, _ -> new HashMap<>())
                  .merge(run.user(), run.state().isFailure() ? 1 : -1, Integer::sum));
    }
  }

  /** By node. Nodes are each other's peers if they have the same sort. */
  Map<String, Finding> findings(Function<String, String> sortOf) {
    var found = new HashMap<String, Finding>();
    balances.entrySet().stream()
        .map(node ->
            new Users(
                node.getKey(),
                node.getValue().size(),
                node.getValue().values().stream().filter(balance -> balance > 0).count()))
        .collect(Collectors.groupingBy(users -> sortOf.apply(users.node())))
        .values()
        .forEach(group -> compare(group, found));
    return found;
  }

  private static void compare(List<Users> group, Map<String, Finding> found) {
    long all = group.stream().mapToLong(Users::all).sum();
    long failing = group.stream().mapToLong(Users::failing).sum();
    for (Users node : group) {
      // Laplace's rule, so that a few users of the peers prove nothing.
      double usual = (double) (failing - node.failing() + 1) / (double) (all - node.all() + 2);
      if (group.size() > 1
          && node.failing() >= FEWEST_USERS
          && chanceOfAtLeast(node.failing(), node.all(), usual) * group.size() < FALSE_ALARMS) {
        found.put(
            node.node(),
            finding(
                node,
                (double) (failing - node.failing()) / (double) Math.max(1, all - node.all())));
      }
    }
  }

  /** The tail of the binomial distribution, summed in logarithms so that no term overflows. */
  private static double chanceOfAtLeast(long hits, long tries, double chance) {
    double logTerm = (double) tries * Math.log(chance);
    double sum = 0;
    for (long count = tries; count >= hits; count--) {
      sum += Math.exp(logTerm);
      logTerm += Math.log((double) count / (double) (tries - count + 1) * (1 - chance) / chance);
    }
    return sum;
  }

  private static Finding finding(Users node, double usual) {
    String evidence =
        String.format(
            Locale.ROOT,
            "in the last %d days, most jobs failed here for %d of %d users, against %.0f%% of the"
                + " users on its peers",
            WINDOW.toDays(),
            node.failing(),
            node.all(),
            100 * usual);
    String advice =
        "Read 'rackmedic job ID' for some of them, and test the node with 'rackmedic test gpu' and"
            + " 'rackmedic test link'.";
    return new Finding(
        FindingKind.JOBS_FAILING.word(), Severity.INFO, "node", null, evidence, advice, CHECK);
  }
}

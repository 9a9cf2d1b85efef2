package io.rackmedic.agent.triage.job;

import io.rackmedic.agent.triage.paste.PastedLine;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Learns on which host each rank ran, because most errors name only one of the two. */
final class Placement {
  private static final int MOST_RANKS = 100_000;

  /** For a number that two hosts have claimed, so that neither is blamed. */
  private static final String SEVERAL = "";

  private static final Pattern COMMUNICATOR =
      Pattern.compile(" rank (\\d{1,7}) n[Rr]anks (\\d{1,7}) ");
  private static final Pattern NCCL_TESTS =
      Pattern.compile("Rank +(\\d{1,7}) (?:Group +\\d+ )?Pid +\\d+ on +([\\w.-]{1,253}) device");
  private static final Pattern SRUN =
      Pattern.compile("srun: error: ([\\w.-]{1,253}): tasks? (\\d{1,7})");
  private static final Pattern TORCHRUN =
      Pattern.compile("host +: ([\\w.-]{1,253})|rank +: (\\d{1,7}) \\(local_rank.*");

  private final Map<Integer, String> ranks = new HashMap<>();
  private final Map<Integer, String> tasks = new HashMap<>();
  private int largestGroup;
  private boolean hasRanks;
  private @Nullable String reportedHost;
  private int rootCauses;
  private Place rootCause = Place.UNKNOWN;

  void take(String line, PastedLine pasted, Place place) {
    hasRanks |= pasted.rank() != null;
    if (place.host() != null) {
      put(ranks, pasted.rank(), place.host());
      put(tasks, place.task(), place.host());
      takeCommunicator(line, place.host());
    }
    Matcher test = NCCL_TESTS.matcher(line);
    if (test.find()) {
      put(ranks, Integer.valueOf(test.group(1)), test.group(2));
    }
    Matcher srun = SRUN.matcher(line);
    if (srun.find()) {
      put(tasks, Integer.valueOf(srun.group(2)), srun.group(1));
    }
    takeTorchrun(pasted.text());
  }

  /** Smaller groups number their ranks afresh, so only the largest tells. */
  private void takeCommunicator(String line, String host) {
    Matcher communicator = COMMUNICATOR.matcher(line);
    if (communicator.find()) {
      int size = Integer.parseInt(communicator.group(2));
      if (size > largestGroup && largestGroup > 0) {
        ranks.clear();
      }
      largestGroup = Math.max(largestGroup, size);
      if (size == largestGroup) {
        put(ranks, Integer.valueOf(communicator.group(1)), host);
      }
    }
  }

  /** Its report has a line for the host of each failure, and then one for the rank. */
  private void takeTorchrun(String text) {
    rootCauses += text.startsWith("Root Cause (first observed") ? 1 : 0;
    Matcher field = TORCHRUN.matcher(text);
    if (!field.matches()) {
      return;
    }
    if (field.group(1) != null) {
      reportedHost = field.group(1);
    } else if (reportedHost != null) {
      Integer rank = Integer.valueOf(field.group(2));
      hasRanks = true;
      put(ranks, rank, reportedHost);
      if (rootCauses == 1 && rootCause.rank() == null) {
        rootCause = Place.UNKNOWN.on(reportedHost, rank);
      }
      reportedHost = null;
    }
  }

  private static void put(Map<Integer, String> hosts, @Nullable Integer number, String host) {
    if (number != null && hosts.size() < MOST_RANKS) {
      hosts.merge(number, host, (known, other) -> known.equals(other) ? known : SEVERAL);
    }
  }

  /**
   * With what other lines have told.
   *
   * @param isCause whether it is the error that torchrun's root cause must be about
   */
  Place complete(Place place, boolean isCause) {
    if (isCause && rootCauses == 1 && place.host() == null && place.rank() == null) {
      return place.on(rootCause.host(), rootCause.rank());
    }
    Integer rank = place.rank() != null || hasRanks ? place.rank() : place.task();
    String host = place.host();
    host = host != null || place.task() == null ? host : tasks.get(place.task());
    host = host != null || place.rank() == null ? host : ranks.get(place.rank());
    return place.on(SEVERAL.equals(host) ? null : host, rank);
  }
}

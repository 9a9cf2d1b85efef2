package io.rackmedic.agent.nccl;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.job.NcclStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads NCCL's answer to {@code VERBOSE STATUS}. Every version since 2.24 gives that form, and it
 * lists only the ranks that stand out. The JSON of later versions lists all, which is megabytes.
 */
final class RasAnswer {
  private static final Pattern COMMUNICATOR =
      Pattern.compile("#\\d+-\\d+ \\((\\p{XDigit}{1,16})\\) ([A-Z]+)");
  private static final Pattern LAUNCHED =
      Pattern.compile(
          "ha(?:s|ve) (?:launched up to operation (\\d{1,18})|not launched any operations)");
  private static final Pattern RANK =
      Pattern.compile(
          "Rank (\\d{1,9}) .*-- GPU (\\d{1,4})(?: \\(NVML (\\d{1,4})\\))? managed by process"
              + " (\\d{1,10}) on node ([\\w.:%-]{1,64})");

  private final List<NcclStatus.Rank> stragglers = new ArrayList<>();
  private final List<NcclStatus.Rank> counted = new ArrayList<>();
  private String communicator = "";
  private boolean listsMissing;
  private boolean listsCounts;
  private @Nullable Long launched;
  private long mostLaunched;

  private RasAnswer() {}

  static NcclStatus read(String text) {
    if (!text.contains("Job summary")) {
      return NcclStatus.unavailable("its answer is not NCCL's");
    }
    var answer = new RasAnswer();
    text.lines().filter(line -> line.length() < 300).map(String::strip).forEach(answer::take);
    answer.endCounts();
    // A rank that is missing says more than one that is behind, should there be too many.
    return new NcclStatus(
        null,
        answer.stragglers.stream()
            .distinct()
            .sorted(Comparator.comparing(rank -> rank.launched() != null))
            .toList());
  }

  private void take(String line) {
    Matcher heading = COMMUNICATOR.matcher(line);
    if (heading.matches()) {
      endCounts();
      communicator = heading.group(1);
      listsMissing = heading.group(2).equals("INCOMPLETE");
    } else if (line.startsWith("Communicator ranks have different")) {
      endCounts();
      listsCounts = line.endsWith("operation counts");
    } else if (listsCounts || listsMissing) {
      takeRank(line);
    }
  }

  /** Ranks with the same count are listed beneath one line that gives it. */
  private void takeRank(String line) {
    Matcher count = LAUNCHED.matcher(line);
    if (count.find()) {
      long number = Long.parseLong(requireNonNullElse(count.group(1), "0"));
      launched = number;
      mostLaunched = Math.max(mostLaunched, number);
    }
    Matcher rank = RANK.matcher(line);
    if (rank.lookingAt()) {
      (listsMissing ? stragglers : counted)
          .add(
              new NcclStatus.Rank(
                  communicator,
                  Integer.parseInt(rank.group(1)),
                  rank.group(5),
                  Long.parseLong(rank.group(4)),
                  Integer.parseInt(requireNonNullElse(rank.group(3), rank.group(2))),
                  launched,
                  0));
    }
  }

  private void endCounts() {
    counted.stream()
        .filter(rank -> rank.launched() != null && rank.launched() < mostLaunched)
        .forEach(rank -> stragglers.add(rank.behind(mostLaunched)));
    counted.clear();
    listsCounts = false;
    launched = null;
    mostLaunched = 0;
  }
}

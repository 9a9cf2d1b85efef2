package io.rackmedic.core.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.job.JobReport.Verdict;
import io.rackmedic.core.text.Texts;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** Ranks a job's suspects, and says what they come to. */
public final class Verdicts {
  private static final int MAX_SUSPECTS = 100;
  private static final int MAX_EVIDENCE = 10;

  private Verdicts() {}

  /**
   * One for each node and device. Of two that are as likely, the one with more evidence is first.
   */
  public static List<Suspect> rank(Stream<Suspect> all) {
    var merged = new LinkedHashMap<List<String>, Suspect>();
    all.sorted(Comparator.comparing(Suspect::confidence))
        .forEach(suspect ->
            merged.merge(
                List.of(suspect.node(), requireNonNullElse(suspect.device(), "")),
                suspect,
                Verdicts::join));
    return merged.values().stream()
        .sorted(
            Comparator.comparing(Suspect::confidence)
                .thenComparingInt(suspect -> -suspect.evidence().size()))
        .limit(MAX_SUSPECTS)
        .toList();
  }

  private static Suspect join(Suspect first, Suspect second) {
    List<String> evidence =
        Stream.concat(first.evidence().stream(), second.evidence().stream())
            .distinct()
            .limit(MAX_EVIDENCE)
            .toList();
    return new Suspect(first.node(), first.device(), first.confidence(), evidence);
  }

  /** The verdict is {@code otherwise} unless a suspect is more than a hint. */
  public static Verdict of(List<Suspect> ranked, Verdict otherwise) {
    Confidence best = ranked.isEmpty() ? Confidence.HINT : ranked.getFirst().confidence();
    return switch (best) {
      case LIKELY -> Verdict.HARDWARE_FAULT;
      case POSSIBLE -> Verdict.HARDWARE_SUSPECTED;
      case HINT -> otherwise;
    };
  }

  public static String summary(Verdict verdict, List<Suspect> ranked) {
    return switch (verdict) {
      case HARDWARE_FAULT -> "A hardware fault on " + first(ranked);
      case HARDWARE_SUSPECTED -> "The hardware may be at fault. Look at " + first(ranked);
      case HUNG ->
          "The job seems to hang, with no sign of a hardware fault."
              + (ranked.isEmpty() ? "" : " Look at " + first(ranked));
      case UNKNOWN -> "Rackmedic cannot tell, because it did not watch all of the job's nodes.";
      case NO_SIGN -> "There is no sign of a hardware fault.";
    };
  }

  private static String first(List<Suspect> ranked) {
    Suspect first = ranked.getFirst();
    long others =
        ranked.stream()
                .filter(it -> it.confidence() == first.confidence())
                .map(Suspect::node)
                .distinct()
                .count()
            - 1;
    return first.node()
        + (others == 0 ? "" : " (and " + Texts.count(others, "other node") + ")")
        + ": "
        + first.evidence().getFirst();
  }
}

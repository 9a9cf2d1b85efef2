package io.rackmedic.collector.rollout;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request for a rollout, checked and with its defaults. */
record RolloutRules(
    List<Action> steps,
    @Nullable String profile,
    int atOnce,
    int canaries,
    Duration canaryFor,
    int allowedFailures,
    @Nullable Window window,
    String pace) {
  private static final int USUAL_AT_ONCE = 4;

  /** Each node under way keeps a copy. */
  private static final int LONGEST_PROFILE = 16 << 10;

  static RolloutRules of(RolloutRequest request) {
    int atOnce = atLeast(1, request.atOnce(), USUAL_AT_ONCE, "The number of nodes at once");
    int canaries = atLeast(0, request.canaries(), 1, "The number of canaries");
    int failures = atLeast(0, request.allowedFailures(), 0, "The number of allowed failures");
    Duration canaryFor = Durations.parse(requireNonNullElse(request.canaryFor(), "0"));
    if (canaries == 0 && !canaryFor.isZero()) {
      throw new BadInputException("With no canary, there is none to wait for.");
    }
    Window window =
        request.window() == null ? null : Window.parse(request.window(), request.timeZone());
    String first =
        canaries == 0
            ? ""
            : canaries
                + (canaries == 1 ? " canary" : " canaries")
                + (canaryFor.isZero() ? "" : " for " + Durations.format(canaryFor))
                + ", then ";
    String pace =
        "%sup to %d at once; it halts %s%s"
            .formatted(
                first,
                atOnce,
                failures == 0
                    ? "at the first failure"
                    : "after more than " + Texts.count(failures, "failure"),
                window == null
                    ? ""
                    : "; nodes begin only " + request.window() + ", " + window.zone());
    return new RolloutRules(
        steps(request),
        checked(request.profile()),
        atOnce,
        canaries,
        canaryFor,
        failures,
        window,
        pace);
  }

  private static int atLeast(int least, @Nullable Integer given, int usual, String what) {
    if (given != null && given < least) {
      throw new BadInputException(what + " must be at least " + least + ".");
    }
    return requireNonNullElse(given, usual);
  }

  private static List<Action> steps(RolloutRequest request) {
    var steps = new ArrayList<Action>();
    if (request.script() != null) {
      Duration deadline =
          request.deadline() == null ? Action.RunScript.USUAL : Durations.parse(request.deadline());
      steps.add(new Action.RunScript(request.script(), deadline.toSeconds()));
    } else if (request.deadline() != null) {
      throw new BadInputException("The deadline is a script's, and no script is named.");
    }
    if (Boolean.TRUE.equals(request.reboot())) {
      steps.add(new Action.Reboot());
    }
    if (steps.isEmpty()) {
      throw new BadInputException("A rollout needs a script, a reboot or both.");
    }
    return List.copyOf(steps);
  }

  private static @Nullable String checked(@Nullable String profile) {
    if (profile != null) {
      if (profile.length() > LONGEST_PROFILE) {
        throw new BadInputException(
            "A rollout's profile may have " + LONGEST_PROFILE + " characters.");
      }
      var _ = ProfileFile.parse("the profile", profile);
    }
    return profile;
  }

  String stepsInWords() {
    return Stream.of(
            Stream.of("drain"),
            steps.stream().map(Action::title),
            Stream.ofNullable(profile).map(_ -> "check the profile"),
            Stream.of("test", "return"))
        .flatMap(words -> words)
        .collect(joining(", "));
  }
}

package io.rackmedic.core.api;

import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Nodes that are upgraded a few at a time.
 *
 * @param resumedAt when it last went on after a halt. A node that failed before that is tried
 *     again.
 */
public record Rollout(
    Summary summary, RolloutRequest request, @Nullable Instant resumedAt, List<Member> members) {
  /** Whether more nodes are to begin. */
  public enum State implements Word {
    /** The answer to a dry run. */
    PLANNED,
    RUNNING,
    PAUSED,
    /** Too many nodes have failed. It goes on only when an operator resumes it. */
    HALTED,
    /** It ends once the nodes that have begun are through. */
    CANCELLED,
    FINISHED
  }

  /** Where one node stands. */
  public enum Status implements Word {
    WAITING,
    DRAINING,
    UPGRADING,
    DONE,
    FAILED,
    /** The rollout ended without having changed it. */
    LEFT_OUT
  }

  /** What an operator can do to a rollout that has not ended. */
  public enum Verb implements Word {
    PAUSE,
    RESUME,
    CANCEL
  }

  /**
   * A rollout in brief.
   *
   * @param nodes a hostlist
   * @param steps what is done to each node, in words
   * @param pace how many nodes go at once and when, in words
   * @param note why no further node begins now, or how it ended
   */
  public record Summary(
      String id,
      String nodes,
      String steps,
      String pace,
      String author,
      State state,
      String note,
      Instant startedAt,
      @Nullable Instant endedAt,
      Counts counts) {

    public Summary begunAs(String newId) {
      return new Summary(
          newId, nodes, steps, pace, author, State.RUNNING, "", startedAt, null, counts);
    }

    public Summary with(State other, String why) {
      return new Summary(id, nodes, steps, pace, author, other, why, startedAt, endedAt, counts);
    }

    public Summary with(Counts latest, @Nullable Instant end) {
      return new Summary(id, nodes, steps, pace, author, state, note, startedAt, end, latest);
    }
  }

  /** How many nodes have each status. */
  public record Counts(
      int waiting, int draining, int upgrading, int done, int failed, int leftOut) {
    public static Counts of(Stream<Status> statuses) {
      Map<Status, Integer> counts =
          statuses.collect(Collectors.toMap(status -> status, _ -> 1, Integer::sum));
      return new Counts(
          counts.getOrDefault(Status.WAITING, 0),
          counts.getOrDefault(Status.DRAINING, 0),
          counts.getOrDefault(Status.UPGRADING, 0),
          counts.getOrDefault(Status.DONE, 0),
          counts.getOrDefault(Status.FAILED, 0),
          counts.getOrDefault(Status.LEFT_OUT, 0));
    }

    public int total() {
      return waiting + draining + upgrading + done + failed + leftOut;
    }

    /** As in {@code 12 of 64 done, 4 upgrading, 48 waiting}. */
    public String describe() {
      return done
          + " of "
          + total()
          + " done"
          + unlessNone(upgrading, "upgrading")
          + unlessNone(draining, "draining")
          + unlessNone(waiting, "waiting")
          + unlessNone(failed, "failed")
          + unlessNone(leftOut, "left out");
    }

    private static String unlessNone(int count, String word) {
      return count == 0 ? "" : ", " + count + " " + word;
    }
  }

  /** One of its nodes. */
  public record Member(String node, Status status, String detail) {}

  /** The body of {@code GET rollouts}, newest first. */
  public record Page(List<Summary> rollouts) {}

  /** The body of {@code POST rollouts/ID}. */
  public record Change(Verb verb) {}
}

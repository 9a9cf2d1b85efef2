package io.rackmedic.collector.replay;

import io.rackmedic.collector.recording.Decision;
import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replay found. It is the body of {@code POST replays}.
 *
 * @param from where the recording begins, if that is later than what was asked for
 * @param nodes the most that the fleet had
 * @param changedSettings where the settings of the replay differ from any that were in force
 * @param rebootsNeedApproval under the settings of the replay
 * @param differences oldest first
 * @param agreed the decisions that were the same, oldest first
 * @param leftOff how many differences and agreed decisions were too many to list
 */
public record ReplayReport(
    Instant from,
    Instant until,
    int nodes,
    List<ChangedSetting> changedSettings,
    boolean rebootsNeedApproval,
    List<Total> totals,
    List<Difference> differences,
    List<Event> agreed,
    long leftOff,
    List<Gap> gaps) {
  /**
   * A setting, or a file that one names.
   *
   * @param recorded absent where it had its default, like {@code replayed}
   */
  public record ChangedSetting(String key, @Nullable String recorded, @Nullable String replayed) {}

  /**
   * On how many nodes one kind of thing was decided.
   *
   * @param would up to and with each node's differences
   * @param planned the further nodes on which it was in the plan at a difference
   */
  public record Total(Decision.Act act, int did, int would, int planned) {}

  /**
   * One decision.
   *
   * @param detail the name of the action, the kind of the test or the cause of the page
   * @param summary the same in words
   */
  public record Event(
      String node,
      Instant at,
      Decision.Act act,
      @Nullable String detail,
      String summary,
      List<String> jobs) {}

  /**
   * The first moment in one node's trouble at which the replay decided otherwise.
   *
   * @param did in words, like {@code would}; {@code nothing} if nothing was decided
   * @param faults those that were open, worst first
   * @param plan what the replay meant to do next
   * @param waitsFor why the replay did nothing, if it was waiting
   * @param afterwards what was really decided later, which says nothing of what would have been
   * @param followedAgainAt when that trouble was over, and the replay took the node up again
   */
  public record Difference(
      String node,
      Instant at,
      String did,
      String would,
      List<Decision.Act> didActs,
      List<Decision.Act> wouldActs,
      List<Finding.Key> faults,
      List<String> jobs,
      @Nullable String plan,
      @Nullable String waitsFor,
      List<Event> afterwards,
      @Nullable Instant followedAgainAt) {}

  /**
   * A time of which the replay can say nothing.
   *
   * @param until absent if it lasts to the end
   * @param node absent if it concerns the whole fleet
   */
  public record Gap(Instant from, @Nullable Instant until, @Nullable String node, String reason) {}
}

package io.rackmedic.collector.scheduler;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.rackmedic.collector.policy.node.Claim;
import io.rackmedic.collector.policy.node.DesiredSchedulerState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.SchedulerStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is made of each state that {@code sinfo} can show, and what {@code scontrol} is told. */
class SlurmTest implements Reconciler.Listener {
  private String sinfo = "";
  private final List<String> updates = new ArrayList<>();
  private final Map<String, Observation> observations = new HashMap<>();
  private Set<String> withoutAgent = Set.of();

  private final Slurm slurm =
      new Slurm(
          (program, arguments) -> {
            if (program.equals("scontrol")) {
              updates.add(arguments.skip(2).collect(joining(" ")));
            }
            if (!program.equals("sinfo")) {
              return "";
            }
            return arguments.anyMatch("--version"::equals) ? "slurm 20.11.9\n" : sinfo;
          },
          new Slurm.Site(List.of("NHC:"), Set.of("login1")));
  private final Reconciler reconciler = new Reconciler(slurm, Runnable::run, this);

  @Override
  public void observed(Map<String, Observation> changed) {
    observations.putAll(changed);
  }

  @Override
  public void swept(boolean answered) {}

  @Override
  public void withoutAgent(SortedSet<String> nodes) {
    withoutAgent = nodes;
  }

  @Override
  public void did(String node, String repairId, ActionResult result) {}

  private SchedulerStatus look(String state, String reason) throws IOException {
    sinfo = "a|" + state + "|" + reason;
    return slurm.look("a");
  }

  private static String describe(SchedulerStatus standing) {
    return (standing.drainedByUs() ? "ours, " : "")
        + (standing.claim() == null
            ? "no claim"
            : standing.claim().owner().word() + " " + standing.claim().kind().word())
        + (standing.isUnresponsive() ? ", unresponsive" : "")
        + (standing.takesJobs() ? ", takes jobs" : "");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          idle                                 | none                                      | no claim, takes jobs
          idle+not_responding                  | none                                      | no claim, unresponsive
          idle+powered_down+not_responding     | none                                      | no claim
          down+not_responding                  | Not responding                            | scheduler down, unresponsive
          down                                 | Node unexpectedly rebooted                | scheduler down
          down+drain+not_responding            | rackmedic: x : Not responding             | ours, scheduler down, unresponsive
          down+drain                           | rackmedic: x                              | ours, scheduler down
          down                                 | rackmedic: x                              | scheduler down
          idle+drain                           | rackmedic: x : Not responding             | ours, no claim
          idle+drain                           | rackmedic: x : bad fan                    | person drain
          down+drain                           | rackmedic: x : reboot issued : reboot complete | person drain
          idle+drain                           | Kill task failed                          | scheduler drain
          idle+drain                           | Kill task failed (JobId=7 StepId=0)       | scheduler drain
          down+drain+not_responding            | Kill task failed : Not responding         | scheduler drain, unresponsive
          idle+drain                           | Kill task failed twice, ticket 4711       | person drain
          idle+drain                           | Prolog error                              | scheduler drain
          idle+drain+invalid_reg               | gres/gpu count reported lower than configured (7 < 8) | scheduler drain
          idle+drain                           | gres/gpu:h100 count too low (7 < 8)       | scheduler drain
          idle+drain+invalid_reg               | Low CPUs, Low RealMemory (reported:1 < 100.00% of configured:2) | scheduler drain
          idle+drain+invalid_reg               | rackmedic: x                              | ours, scheduler drain
          idle+drain+invalid_reg               | bad fan                                   | person drain
          idle+drain                           | gres/gpu looks odd                        | person drain
          down+not_responding                  | bad fan : Not responding                  | person drain, unresponsive
          idle+fail                            | Prolog error                              | person drain
          idle+drain                           | NHC: check_fs_mount failed                | tool drain
          down+drain+not_responding            | NHC: check_fs_mount : Not responding      | tool drain, unresponsive
          allocated+reboot_requested           | new kernel                                | scheduler pending, takes jobs
          allocated+drain+reboot_requested     | Reboot ASAP                               | scheduler pending
          allocated+drain+reboot_requested     | rackmedic: x                              | ours, scheduler pending
          allocated+drain+reboot_requested     | Epilog error                              | scheduler drain
          down+drain+reboot_issued             | rackmedic: x : reboot issued              | ours, scheduler work
          down                                 | reboot requested : reboot issued : reboot timed out | scheduler down
          allocated+power_down                 | none                                      | scheduler pending, takes jobs
          idle+drain+power_down                | rackmedic: x                              | ours, scheduler work
          idle+maintenance+reserved            | none                                      | person reservation, takes jobs
          idle+drain+maintenance+reserved      | Kill task failed                          | person reservation
          """)
  void eachStateHasItsOwner(String state, String reason, String expected) throws IOException {
    assertThat(describe(look(state, reason))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          OUT       | idle                             | none             | State=DRAIN Reason=rackmedic: x
          OUT       | down+not_responding              | Not responding   | State=DRAIN Reason=rackmedic: x : Not responding
          OUT       | down+drain+not_responding        | rackmedic: x : Not responding |
          OUT       | allocated+reboot_requested       | reboot requested | State=DRAIN Reason=rackmedic: x
          OUT       | allocated+drain+reboot_requested | Reboot ASAP      | State=DRAIN Reason=rackmedic: x : Reboot ASAP
          OUT       | idle+drain                       | Kill task failed |
          OUT       | down                             | NHC: check       | State=DRAIN Reason=rackmedic: x : NHC: check
          OUT       | idle+drain                       | rackmedic: x : NHC: check |
          OUT       | down                             | bad fan          |
          OUT       | allocated+powering_up            | none             |
          OUT       | idle+powering_down               | none             | State=DRAIN Reason=rackmedic: x
          OUT       | idle+maintenance                 | none             |
          OUT       | down+reboot_issued               | reboot requested : reboot issued |
          IN        | idle+drain                       | rackmedic: x     | State=UNDRAIN
          IN        | down+drain                       | rackmedic: x     | State=UNDRAIN
          IN        | idle+drain                       | Kill task failed |
          IN        | down                             | Not responding   |
          IN        | allocated+drain+reboot_requested | rackmedic: x : Reboot ASAP | State=DRAIN Reason=Reboot ASAP
          IN_TESTED | down+drain                       | rackmedic: x     | State=RESUME
          IN_TESTED | down                             | Node unexpectedly rebooted | State=RESUME
          IN_TESTED | idle+drain+reboot_requested      | Kill task failed | State=UNDRAIN
          IN_TESTED | down+reboot_requested            | Not responding   |
          IN_TESTED | allocated+drain+reboot_requested | Reboot ASAP      |
          IN_TESTED | idle+drain                       | NHC: check       |
          IN_TESTED | down+drain                       | rackmedic: x : NHC: check | State=DRAIN Reason=NHC: check
          IN        | idle+drain                       | rackmedic: x : NHC: check | State=DRAIN Reason=NHC: check
          IN_TESTED | idle+drain                       | bad fan          |
          IN_TESTED | idle+drain+maintenance           | Kill task failed |
          """)
  void eachWishChangesOnlyWhatItMay(
      DesiredSchedulerState.Want want, String state, String reason, String expected) {
    wish(want, state, reason);
    assertThat(updates).isEqualTo(expected == null ? List.of() : List.of(expected));
  }

  private void wish(DesiredSchedulerState.Want want, String state, String reason) {
    sinfo = "a|" + state + "|" + reason;
    reconciler.sweep();
    reconciler.setDesired(
        "a", new DesiredSchedulerState(want, Claim.toDrain("t1"), "x", false, false, null, ""));
  }

  @Test
  void ourDrainFollowsAsSoonAsSlurmsOwnHasGone() {
    wish(DesiredSchedulerState.Want.OUT, "idle+drain", "Kill task failed");
    sinfo = "a|idle|none";
    reconciler.sweep();
    assertThat(updates).containsExactly("State=DRAIN Reason=rackmedic: x");
  }

  @Test
  void anInvalidRegistrationIsTheObservationsProblem() {
    wish(DesiredSchedulerState.Want.IN_TESTED, "idle+drain+invalid_reg", "rackmedic: x");
    assertThat(updates).isEmpty();
    assertThat(observations.get("a").problem()).contains("registration is invalid");
  }

  @Test
  void aPersonsDrainStaysTheirsWhenSlurmWritesOverItUntilTheyLiftIt() throws IOException {
    look("allocated+drain", "bad fan");
    assertThat(look("idle+drain", "Kill task failed").foreign()).contains("bad fan");
    slurm.releaseTested("a");
    assertThat(updates).isEmpty();

    look("idle", "none");
    assertThat(describe(look("idle+drain", "Kill task failed"))).isEqualTo("scheduler drain");
  }

  @Test
  void ourOwnReasonNeverLooksAsIfSomeoneHadAppendedToIt() throws IOException {
    look("idle", "none");
    slurm.drain("a", ": test for a : b");
    assertThat(describe(look("idle+drain", updates.getFirst().split("Reason=", 2)[1])))
        .isEqualTo("ours, no claim");
  }

  @Test
  void aSlurmThatShowsNoStatesIsRefused() {
    assertThatIOException()
        .isThrownBy(() -> look("", "bad fan"))
        .withMessageContainingAll("21.08", "slurm 20.11.9");
  }

  @Test
  void nodesThatShouldHaveAnAgentAndHaveNoneAreNamed() {
    sinfo = "a|idle|none\nb|idle|none\nlogin1|idle|none\nc|idle+powered_down|none\nd|future|none";
    reconciler.setDesired("a", DesiredSchedulerState.UNDECIDED);
    reconciler.sweep();
    assertThat(withoutAgent).containsExactly("b");
  }
}

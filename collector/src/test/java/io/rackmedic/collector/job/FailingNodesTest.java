package io.rackmedic.collector.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.job.JobRun.State;
import java.time.Instant;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class FailingNodesTest {
  private static void add(FailingNodes nodes, String user, String node, boolean failed) {
    State state = failed ? State.FAILED : State.COMPLETED;
    nodes.take(new JobRun(user, null, user, state, node, Instant.EPOCH, Instant.ofEpochSecond(1)));
  }

  /** Twelve users on each of 64 nodes, with up to three jobs each, of which a fifth fail. */
  private static FailingNodes soundFleet(long seed) {
    var random = new SplittableRandom(seed);
    var nodes = new FailingNodes();
    for (int pair = 0; pair < 64 * 12; pair++) {
      for (int jobs = random.nextInt(3); jobs >= 0; jobs--) {
        add(nodes, "user" + pair / 64, "gpu" + pair % 64, random.nextInt(5) == 0);
      }
    }
    return nodes;
  }

  @Test
  void soundFleetsSeldomHaveANodeThatStandsOut() {
    int named = 0;
    for (int seed = 0; seed < 100; seed++) {
      named += soundFleet(seed).findings(_ -> "").size();
    }
    assertThat(named).isLessThanOrEqualTo(2);
  }

  @Test
  void manyUsersMakeANodeStandOutAndOneUsersManyJobsDoNot() {
    FailingNodes nodes = soundFleet(1);
    for (int job = 0; job < 500; job++) {
      add(nodes, "careless", "gpu3", true);
      add(nodes, "user" + job % 8, "bad", true);
    }
    assertThat(nodes.findings(_ -> "")).containsOnlyKeys("bad");
    assertThat(nodes.findings(_ -> "").get("bad").evidence()).contains("for 8 of 8 users");
    assertThat(nodes.findings(node -> node)).as("with no peers").isEmpty();
  }
}

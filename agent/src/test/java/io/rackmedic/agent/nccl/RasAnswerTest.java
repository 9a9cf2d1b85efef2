package io.rackmedic.agent.nccl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The answers are model-written, in the form that NCCL's source prints. */
class RasAnswerTest {
  private static List<String> stragglers(String sections) {
    return RasAnswer.read("Job summary\n===========\n" + sections).stragglers().stream()
        .map(rank ->
            "%d on %s GPU %d: %s of %d"
                .formatted(
                    rank.rank(), rank.host(), rank.gpu(), rank.launched(), rank.mostLaunched()))
        .toList();
  }

  @Test
  void onlyTheRanksBelowTheHighestCountOfEachOperationAreBehind() {
    assertThat(
            stragglers(
"""
#0-0 (00aa00aa00aa00aa) MISMATCH
  Communicator ranks have different AllGather operation counts
  13 ranks have launched up to operation 90
  2 ranks have launched up to operation 88
  Rank 4 -- GPU 0 (NVML 4) managed by process 71 on node 192.0.2.1
  Rank 9 -- GPU 1 managed by process 82 on node 192.0.2.2
  Rank 3 has launched up to operation 91 -- GPU 3 managed by process 70 on node 192.0.2.1

  Communicator ranks have different Reduce operation counts
  15 ranks have launched up to operation 2
  Rank 7 has not launched any operations -- GPU 7 managed by process 74 on node 2001:db8::1
"""))
        .containsExactly(
            "4 on 192.0.2.1 GPU 4: 88 of 91",
            "9 on 192.0.2.2 GPU 1: 88 of 91",
            "7 on 2001:db8::1 GPU 7: 0 of 2");
  }

  @Test
  void aMissingRankComesFirstAndAnotherStatusOrAnErrorIsNoLag() {
    assertThat(
            stragglers(
"""
#0-1 (00bb00bb00bb00bb) MISMATCH
  Communicator ranks have different status
  Rank 1 has status ABORT -- GPU 1 managed by process 68 on node 192.0.2.1
  Communicator ranks have different AllReduce operation counts
  Rank 0 has launched up to operation 5 -- GPU 0 managed by process 67 on node 192.0.2.1
  Rank 1 has launched up to operation 4 -- GPU 1 managed by process 68 on node 192.0.2.1
#0-0 (00aa00aa00aa00aa) INCOMPLETE
  Missing communicator data from 1 rank
  Rank 21 -- GPU 5 managed by process 99 on node 192.0.2.3

#0-0 (00aa00aa00aa00aa) ERROR
  Asynchronous error on 1 rank
  Rank 2 -- GPU 2 managed by process 69 on node 192.0.2.1
"""))
        .containsExactly("21 on 192.0.2.3 GPU 5: null of 0", "1 on 192.0.2.1 GPU 1: 4 of 5");
  }

  @Test
  void anyoneElsesAnswerIsRefusedAndALongOneIsCut() {
    assertThat(RasAnswer.read("HTTP/1.1 400 Bad Request").problem()).contains("not NCCL's");
    var many = new StringBuilder("#0-0 (aa) INCOMPLETE\n");
    for (int rank = 0; rank < 1000; rank++) {
      many.append("Rank ").append(rank).append(" -- GPU 0 managed by process 1 on node a<b>\n");
    }
    assertThat(stragglers(many.toString())).hasSize(64).noneMatch(rank -> rank.contains("<"));
  }
}

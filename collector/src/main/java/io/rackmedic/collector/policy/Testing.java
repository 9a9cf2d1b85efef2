package io.rackmedic.collector.policy;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.trial.TestResult;

/** A node's part in tests: it is reserved, given orders, and has its results recorded. */
final class Testing {
  private Testing() {}

  static void order(Draft node, Input.Examined input) {
    node.note(HistoryEntry.Type.TEST_STARTED, input.why());
    node.order(input.orderId(), input.action());
  }

  static void record(Draft node, TestResult result) {
    node.remember(
        HistoryEntry.note(
                node.name,
                node.now(),
                HistoryEntry.Type.TEST_ENDED,
                (result.test() + " " + result.device()).strip()
                    + " "
                    + result.verdict().word()
                    + ": "
                    + result.summary())
            .about(result));
    Bookkeeping.judge(node, node.judged.after(result));
  }
}

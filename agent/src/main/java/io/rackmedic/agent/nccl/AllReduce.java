package io.rackmedic.agent.nccl;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.agent.host.Nccl;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a checked all-reduce on the node's GPUs, in a process of its own, and prints one result. */
public final class AllReduce {
  private static final int BATCHES = 3;
  private static final int IN_A_BATCH = 5;

  /** With more ranks each one's share is smaller, and only latency would be measured. */
  private static final long BYTES_FOR_A_RANK = 16L << 20;

  private static final long LEAST_BYTES = 1L << 30;

  /**
   * What the child is to do.
   *
   * @param library a path, or {@link Nccl#USUAL}
   */
  public record Order(
      NcclPath path, String library, List<String> gpus, @Nullable NcclGroup group, boolean drill) {}

  private final Order order;
  private TestResult result;

  private AllReduce(Order order) {
    this.order = order;
    this.result = TestResult.of(TestKind.NCCL, order.path().word(), TestVerdict.UNKNOWN, "");
  }

  /** The host's root, and the order as JSON. */
  public static void main(String[] args) throws MalformedException {
    var test = new AllReduce(Json.read(args[1], Order.class));
    try {
      test.run(Path.of(args[0]));
    } catch (IOException e) {
      test.result = SelfTest.endedBy(e, test.result);
    }
    System.out.println("\n" + SelfTest.RESULT + Json.write(test.result));
    // After an error, NCCL's threads may never end.
    Runtime.getRuntime().halt(0);
  }

  private void run(Path root) throws IOException {
    var nccl = new Nccl(root, order.library());
    var gpus = new ArrayList<Cuda>();
    for (String pci : order.gpus()) {
      gpus.add(new Cuda(root, pci));
    }
    NcclGroup group = order.group();
    int ranks = gpus.size() * (group == null ? 1 : group.nodes());
    long bytes =
        Math.min(
            Math.max(LEAST_BYTES, ranks * BYTES_FOR_A_RANK),
            Long.highestOneBit(gpus.getFirst().memory().total() / 8));
    result =
        result
            .with(TestResult.MODEL, gpus.getFirst().name())
            .with(TestResult.SETUP, Texts.count(ranks, "rank") + ", NCCL " + nccl.version())
            .with(Figure.TESTED_BYTES, (double) bytes);
    var data = new Summands(gpus, bytes, group == null ? 0 : group.index() * gpus.size(), ranks);
    if (order.drill()) {
      data.flipOneBit();
    }
    nccl.join(gpus, group);

    // Every rank makes every call, whatever it finds, or the others would wait for ever.
    var _ = seconds(nccl, gpus, data, 1);
    Optional<Integer> wrong = data.takeWrongGpu();
    double best = Double.MAX_VALUE;
    for (int batch = 0; batch < BATCHES; batch++) {
      best = Math.min(best, seconds(nccl, gpus, data, IN_A_BATCH));
    }
    wrong = wrong.isPresent() ? wrong : data.takeWrongGpu();
    nccl.leave();

    double bus = (double) bytes / best / 1e9 * 2 * (ranks - 1) / ranks;
    result =
        (ranks > 1 ? result.with(Figure.BUS_BANDWIDTH, bus) : result)
            .judged(
                wrong.isPresent() ? TestVerdict.FAILED : TestVerdict.PASSED,
                (order.drill() ? "drill: " : "")
                    + wrong
                        .map(gpu -> "the sums on " + order.gpus().get(gpu) + " were wrong")
                        .orElse("every sum was correct"));
  }

  /** The mean time of one all-reduce. */
  private static double seconds(Nccl nccl, List<Cuda> gpus, Summands data, int times)
      throws IOException {
    long start = System.nanoTime();
    for (int time = 0; time < times; time++) {
      nccl.allReduce(data.sources(), data.sums(), data.bytes());
    }
    for (Cuda gpu : gpus) {
      gpu.synchronize();
    }
    return (double) (System.nanoTime() - start) / 1e9 / times;
  }
}

package io.rackmedic.agent.probe;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.selftest.CopyMatrix;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.Medians;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the GPU whose row and column of a matrix of copies are bad. */
record CopyVerdicts(List<String> gpus, CopyMatrix matrix) {
  private static final double LEAST_SHARE = 0.8;

  /** A sound link has a few, which it corrects. */
  private static final long MANY_ERRORS = 1000;

  List<TestResult> results() {
    return IntStream.range(0, gpus.size())
        .mapToObj(gpu -> matrix.problem() == null ? judge(gpu) : brokenOff(gpu, matrix.problem()))
        .toList();
  }

  private TestResult brokenOff(int gpu, String problem) {
    if (!matrix.blamed().contains(gpu)) {
      return TestResult.untested(TestKind.COPIES, gpus.get(gpu), problem);
    }
    return TestResult.of(
        TestKind.COPIES,
        gpus.get(gpu),
        TestVerdict.FAILED,
        problem
            + (matrix.blamed().size() > 1
                ? ", in a copy between " + names(matrix.blamed()) + ". Either may be at fault."
                : ""));
  }

  private TestResult judge(int gpu) {
    CopyMatrix.Row row = matrix.rows().get(gpu);
    TestResult result =
        TestResult.of(
                TestKind.COPIES,
                gpus.get(gpu),
                TestVerdict.PASSED,
                "no copy showed a fault of this GPU")
            .with(TestResult.MODEL, matrix.model())
            .with(
                TestResult.SETUP,
                Texts.count(gpus.size(), "GPU") + (row.links() > 0 ? " on NVLink" : " on PCIe"))
            .with("toEachGBps", row.speeds().stream().map(String::valueOf).collect(joining(" ")))
            .with(Figure.TO_PEERS, sent(gpu))
            .with(Figure.FROM_PEERS, received(gpu))
            .with(Figure.PEER_COPIES, Math.min(sent(gpu), received(gpu)));
    if (row.links() > 0) {
      result = result.with(Figure.NVLINK_ERRORS, (double) row.errors());
    }
    if (corrupts(gpu)) {
      return result.judged(
          TestVerdict.FAILED,
          "data changed in its copies with "
              + names(wrongWith(gpu))
              + ", whose other copies were correct");
    }
    List<Integer> unexplained = wrongWith(gpu).stream().filter(other -> !corrupts(other)).toList();
    if (!unexplained.isEmpty()) {
      return result.judged(
          TestVerdict.FAILED,
          "data changed in its copies with " + names(unexplained) + ". Either may be at fault.");
    }
    if (row.drops() > 0) {
      return result.judged(
          TestVerdict.FAILED, "an NVLink went down or trained again during the copies");
    }
    if (row.links() > 0 && row.direct() == 0) {
      return result.judged(
          TestVerdict.DOUBTFUL,
          "its NVLinks are up, but it reaches no GPU directly. Check Fabric Manager.");
    }
    return row.errors() >= MANY_ERRORS
        ? result.judged(
            TestVerdict.DOUBTFUL,
            "its NVLinks counted " + row.errors() + " errors during the copies")
        : withSpeedJudged(gpu, result);
  }

  /** On PCIe, or with NVLink between some GPUs only, speeds differ by design. */
  private TestResult withSpeedJudged(int gpu, TestResult result) {
    if (gpus.size() < 3
        || !matrix.rows().stream()
            .allMatch(row -> row.links() > 0 && row.direct() == gpus.size() - 1)) {
      return result;
    }
    double usual = median(others(gpu).flatMap(other -> Stream.of(sent(other), received(other))));
    if (Math.min(sent(gpu), received(gpu)) >= LEAST_SHARE * usual) {
      return result;
    }
    String speeds =
        "it sends at %s and receives at %s, where the other GPUs reach %s"
            .formatted(
                Figure.PEER_COPIES.format(sent(gpu)),
                Figure.PEER_COPIES.format(received(gpu)),
                Figure.PEER_COPIES.format(usual));
    return Math.max(sent(gpu), received(gpu)) < LEAST_SHARE * usual
        ? result.judged(TestVerdict.FAILED, speeds).with(TestResult.SLOW, "yes")
        : result.judged(TestVerdict.DOUBTFUL, speeds);
  }

  /** It went wrong with two GPUs that each have a partner with which all was right. */
  private boolean corrupts(int gpu) {
    return wrongWith(gpu).stream()
            .filter(other -> wrongWith(other).size() < gpus.size() - 1)
            .count()
        >= 2;
  }

  private List<Integer> wrongWith(int gpu) {
    return others(gpu).filter(other -> matrix.wentWrong(gpu, other)).toList();
  }

  private double sent(int gpu) {
    return median(others(gpu).map(other -> speed(gpu, other)));
  }

  private double received(int gpu) {
    return median(others(gpu).map(other -> speed(other, gpu)));
  }

  private double speed(int from, int to) {
    return matrix.rows().get(from).speeds().get(to);
  }

  private Stream<Integer> others(int gpu) {
    return IntStream.range(0, gpus.size()).filter(other -> other != gpu).boxed();
  }

  private static double median(Stream<Double> speeds) {
    return Medians.of(speeds.toList()).orElseThrow();
  }

  private String names(List<Integer> some) {
    return some.stream().map(gpus::get).collect(joining(", "));
  }
}

package io.rackmedic.agent.selftest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the copies between a node's GPUs showed. It is terse, since only the ends of a child's
 * output are kept.
 *
 * @param rows one for each GPU, in the order in which they were named; none if it broke off
 * @param problem why it broke off
 * @param blamed the GPUs whose fault that was
 */
public record CopyMatrix(
    String model, List<Row> rows, @Nullable String problem, List<Integer> blamed) {
  /**
   * The copies from one GPU.
   *
   * @param speeds in GB/s, to each GPU; 0 to itself
   * @param wrong a bit for each GPU at which the data arrived changed
   * @param direct how many GPUs it reaches without the host
   * @param links its NVLinks that were up before
   * @param drops how often one of them went down or trained again meanwhile
   * @param errors the CRC errors and replays on them meanwhile
   */
  public record Row(
      List<Integer> speeds, int wrong, int direct, int links, long drops, long errors) {}

  static CopyMatrix brokenOff(String problem, List<Integer> blamed) {
    return new CopyMatrix("", List.of(), problem, blamed);
  }

  /** In either direction. */
  public boolean wentWrong(int one, int other) {
    return ((rows.get(one).wrong() >> other | rows.get(other).wrong() >> one) & 1) != 0;
  }
}

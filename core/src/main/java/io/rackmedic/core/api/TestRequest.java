package io.rackmedic.core.api;

import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.text.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST tests}.
 *
 * @param nodes a hostlist
 * @param partner for a link test: the node to test against first
 * @param devices ports or GPUs; none means all
 * @param soak for a link test: a duration for which traffic stays on each cable
 * @param memoryShare for a GPU test: the share of free memory to test
 * @param duration for a burn or an acceptance: for how long the GPUs are burnt
 * @param also for a GPU test: copies or a burn, to follow on the nodes that pass
 * @param profile for NCCL or an acceptance: a profile's text, beside those that the nodes have
 * @param cables for an acceptance: the cabling plan
 */
public record TestRequest(
    Kind kind,
    String nodes,
    @Nullable String partner,
    List<String> devices,
    @Nullable String soak,
    @Nullable GpuLevel level,
    @Nullable Double memoryShare,
    @Nullable String probe,
    @Nullable String duration,
    @Nullable List<Kind> also,
    @Nullable String profile,
    @Nullable List<PlannedCable> cables) {
  /** A link test ties up as few nodes as it can; a fabric test pairs the nodes with each other. */
  public enum Kind implements Word {
    LINK,
    FABRIC,
    GPU,
    PROBE,
    BURN,
    COPIES,
    NCCL,
    ACCEPTANCE
  }

  /**
   * Where one port's cable should end.
   *
   * @param switchName the switch's name or GUID
   */
  public record PlannedCable(
      String node, String port, String switchName, @Nullable Integer switchPort) {}

  /** A test of links, GPUs or a probe. */
  public TestRequest(
      Kind kind,
      String nodes,
      @Nullable String partner,
      List<String> devices,
      @Nullable String soak,
      @Nullable GpuLevel level,
      @Nullable Double memoryShare,
      @Nullable String probe) {
    this(kind, nodes, partner, devices, soak, level, memoryShare, probe, null, null, null, null);
  }

  /** Of all devices, in the usual way. */
  public static TestRequest of(Kind kind, String nodes) {
    return new TestRequest(kind, nodes, null, List.of(), null, null, null, null);
  }

  public TestRequest lasting(@Nullable String time) {
    return new TestRequest(
        kind,
        nodes,
        partner,
        devices,
        soak,
        level,
        memoryShare,
        probe,
        time,
        also,
        profile,
        cables);
  }

  public TestRequest followedBy(List<Kind> kinds) {
    return new TestRequest(
        kind,
        nodes,
        partner,
        devices,
        soak,
        level,
        memoryShare,
        probe,
        duration,
        kinds.isEmpty() ? null : kinds,
        profile,
        cables);
  }

  public TestRequest against(@Nullable String profileText, @Nullable List<PlannedCable> plan) {
    return new TestRequest(
        kind,
        nodes,
        partner,
        devices,
        soak,
        level,
        memoryShare,
        probe,
        duration,
        also,
        profileText,
        plan);
  }
}

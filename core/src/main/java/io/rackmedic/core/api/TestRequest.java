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
 */
public record TestRequest(
    Kind kind,
    String nodes,
    @Nullable String partner,
    List<String> devices,
    @Nullable String soak,
    @Nullable GpuLevel level,
    @Nullable Double memoryShare,
    @Nullable String probe) {
  /** A link test ties up as few nodes as it can; a fabric test pairs the nodes with each other. */
  public enum Kind implements Word {
    LINK,
    FABRIC,
    GPU,
    PROBE
  }
}

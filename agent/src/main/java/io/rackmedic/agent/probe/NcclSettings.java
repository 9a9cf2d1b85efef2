package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.Nccl;
import java.util.Map;

/**
 * The site's own NCCL.
 *
 * @param library a path, or {@link Nccl#USUAL}
 * @param environment the variables that the site's jobs give it
 */
public record NcclSettings(String library, Map<String, String> environment) {
  public static final NcclSettings DEFAULT = new NcclSettings(Nccl.USUAL, Map.of());
}

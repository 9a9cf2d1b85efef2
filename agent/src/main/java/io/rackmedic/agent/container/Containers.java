package io.rackmedic.agent.container;

import io.rackmedic.core.text.Word;
import java.util.List;

/**
 * The container engines' settings.
 *
 * @param engines those that are installed
 * @param registered whether any of them has the nvidia runtime
 * @param hasHook whether the program behind {@code docker run --gpus} is installed
 * @param problems the files that could not be read
 */
public record Containers(
    List<Engine> engines,
    boolean registered,
    boolean hasHook,
    List<CdiFile> cdiFiles,
    List<String> problems) {
  /** A container engine. Its word is the finding's device, and nvidia-ctk's name for it. */
  public enum Engine implements Word {
    DOCKER,
    CONTAINERD;

    String label() {
      return this == DOCKER ? "Docker" : "containerd";
    }
  }
}

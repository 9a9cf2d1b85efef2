package io.rackmedic.agent.container;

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
    List<String> engines,
    boolean registered,
    boolean hasHook,
    List<CdiFile> cdiFiles,
    List<String> problems) {}

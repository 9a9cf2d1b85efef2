package io.rackmedic.agent.kernel;

import io.rackmedic.core.action.KernelModule;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The kernel's modules, as {@code lsmod} shows them.
 *
 * @param listed every loaded module's name
 * @param changing those among them that are still loading, or unloading
 * @param builtIn the watched modules that are part of the kernel, and so never listed
 * @param versions of the kernel and OFED, by component
 */
public record Modules(
    Set<String> listed,
    Set<String> changing,
    Set<KernelModule> builtIn,
    Map<String, String> versions) {
  public boolean has(KernelModule module) {
    return listed.contains(module.word()) || builtIn.contains(module);
  }

  /** The names of the watched modules that are loaded. */
  public Set<String> watched() {
    return Stream.of(KernelModule.values())
        .filter(this::has)
        .map(KernelModule::word)
        .collect(Collectors.toUnmodifiableSet());
  }
}

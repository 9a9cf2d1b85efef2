package io.rackmedic.agent.kernel;

import io.rackmedic.core.action.KernelModule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is installed on disk, as opposed to what is loaded.
 *
 * @param nvidiaLibrary the version of NVML that a program would load, if its name tells
 * @param notBuilt why a module cannot be had for the running kernel
 */
public record InstalledFiles(
    @Nullable String nvidiaLibrary, Map<KernelModule, ModuleFiles.NotBuilt> notBuilt) {}

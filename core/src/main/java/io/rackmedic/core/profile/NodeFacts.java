package io.rackmedic.core.profile;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a profile is held against. Null is what could not be read.
 *
 * @param gpus those that the host's jobs can use
 * @param nvlinks how many are up, by PCI address, for the GPUs of which that is known
 */
public record NodeFacts(
    @Nullable List<Gpu> gpus,
    Map<String, Integer> nvlinks,
    @Nullable List<Port> ports,
    Map<String, String> versions,
    @Nullable Set<String> modules) {}

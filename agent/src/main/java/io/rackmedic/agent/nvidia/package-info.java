/** NVIDIA GPUs: the driver, its device nodes and NVML. */
@NullMarked
package io.rackmedic.agent.nvidia;

import org.jspecify.annotations.NullMarked;

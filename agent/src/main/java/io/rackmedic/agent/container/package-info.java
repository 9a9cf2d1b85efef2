/** Whether containers can reach NVIDIA GPUs. */
@NullMarked
package io.rackmedic.agent.container;

import org.jspecify.annotations.NullMarked;

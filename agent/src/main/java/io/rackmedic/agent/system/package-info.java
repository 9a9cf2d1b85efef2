/** The host around the GPUs: its memory, processors, drives and mounts. */
@NullMarked
package io.rackmedic.agent.system;

import org.jspecify.annotations.NullMarked;

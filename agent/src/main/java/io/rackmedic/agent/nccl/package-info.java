/** Runs the checked all-reduce, and asks a running job's NCCL which of its ranks are behind. */
@NullMarked
package io.rackmedic.agent.nccl;

import org.jspecify.annotations.NullMarked;

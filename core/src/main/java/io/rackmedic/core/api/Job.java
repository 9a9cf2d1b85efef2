package io.rackmedic.core.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A Slurm job, or a pod as {@code NAMESPACE/NAME}.
 *
 * @param endsAt its time limit, if it has one
 */
public record Job(String id, @Nullable String user, @Nullable Instant endsAt) {}

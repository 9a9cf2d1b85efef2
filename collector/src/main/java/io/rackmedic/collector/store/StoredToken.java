package io.rackmedic.collector.store;

import io.rackmedic.core.api.Role;
import java.time.Instant;

/** A token as it is kept: only the hash of its secret. */
public record StoredToken(Role role, String name, String hash, Instant createdAt) {}

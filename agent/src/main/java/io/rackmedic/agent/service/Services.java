package io.rackmedic.agent.service;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The watched daemons.
 *
 * @param running null if the host's processes cannot be seen, as from a container of its own
 */
public record Services(Set<Daemon> enabled, @Nullable Set<Daemon> running) {}

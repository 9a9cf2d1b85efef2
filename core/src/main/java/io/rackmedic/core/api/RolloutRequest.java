package io.rackmedic.core.api;

import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST rollouts}. Durations are written as in {@code 30m}.
 *
 * @param script the name of a file in each node's {@code /etc/rackmedic/scripts}
 * @param deadline after which the script is killed
 * @param profile the text of one that each node must meet afterwards
 * @param atOnce how many nodes may be out of service for it, as far as the fleet's limit allows
 * @param canaries how many nodes must have passed before the others begin
 * @param canaryFor for how long those must then stay well in service
 * @param allowedFailures how many other nodes may fail before it halts
 * @param window when nodes may begin, as in {@code Sat,Sun 22:00-06:00}
 * @param timeZone the window's, as in {@code Europe/Berlin}; UTC if absent
 * @param dryRun whether only to return the plan
 */
public record RolloutRequest(
    String nodes,
    @Nullable String script,
    @Nullable String deadline,
    @Nullable Boolean reboot,
    @Nullable String profile,
    @Nullable Integer atOnce,
    @Nullable Integer canaries,
    @Nullable String canaryFor,
    @Nullable Integer allowedFailures,
    @Nullable String window,
    @Nullable String timeZone,
    @Nullable Boolean dryRun) {}

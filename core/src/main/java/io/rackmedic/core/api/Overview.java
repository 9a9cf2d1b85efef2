package io.rackmedic.core.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code GET overview}: the fleet in brief, or what has changed in it.
 *
 * @param cursor pass it as {@code since} to get only the nodes that have changed
 * @param whole whether these are all the nodes, so that any other is gone
 * @param schedulerUp absent if there is no scheduler
 * @param mostOut how many nodes treatments may keep out of service
 * @param withoutAgent a hostlist of the scheduler's nodes that have never had an agent
 * @param placesLeft how many more nodes that limit allows
 * @param grafana the address of the site's Grafana
 */
public record Overview(
    String cursor,
    boolean whole,
    List<Tile> nodes,
    List<Incident.View> incidents,
    AutomationSwitch automation,
    @Nullable Boolean schedulerUp,
    boolean storeUp,
    int outOfService,
    int mostOut,
    Instant now,
    String version,
    @Nullable String grafana,
    TokenView caller,
    @Nullable String withoutAgent,
    @Nullable Integer placesLeft) {}

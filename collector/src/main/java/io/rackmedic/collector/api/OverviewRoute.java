package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Version;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/**
 * {@code GET overview}, which the page asks for again and again.
 *
 * @param epoch tells this run's cursors from an earlier one's
 */
public record OverviewRoute(
    FleetView fleetView, long epoch, @Nullable String grafana, Clock clock) {
  void serve(RoutingContext request) {
    String since = requireNonNullElse(request.queryParams().get("since"), "");
    FleetView.Changes changes =
        fleetView.changesSince(
            since.matches(epoch + "-\\d{1,18}")
                ? Long.parseLong(since.substring(since.indexOf('-') + 1))
                : 0);
    FleetView.Summary summary = fleetView.summary();
    StoredToken caller = Authorizer.caller(request);
    Replies.json(
        request,
        new Overview(
            epoch + "-" + changes.revision(),
            changes.whole(),
            changes.tiles(),
            fleetView.incidents(),
            summary.automation(),
            summary.scheduler() == StepContext.Link.NONE
                ? null
                : summary.scheduler() == StepContext.Link.UP,
            fleetView.canWrite(),
            summary.outOfService(),
            summary.mostOut(),
            clock.now(),
            Version.current(),
            grafana,
            new TokenView(caller.name(), caller.role(), caller.createdAt(), null),
            summary.withoutAgent().isEmpty() ? null : Hostlist.compress(summary.withoutAgent()),
            summary.placesLeft()));
  }
}

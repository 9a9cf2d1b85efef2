package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.replay.TimeRange;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.time.Clock;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** {@code GET report}. It has a thread of its own, since a long range takes seconds. */
public record ReportRoute(HistoryReader archive, SerialWorker thread, Clock clock) {
  void serve(RoutingContext request) {
    Instant now = clock.now();
    TimeRange range =
        TimeRange.parse(
            requireNonNullElse(request.queryParams().get("since"), "30d"),
            request.queryParams().get("until"),
            now);
    Instant until = Collections.min(List.of(range.until(), now));
    Replies.later(request, thread.ask(() -> archive.spans().report(range.since(), until)));
  }
}

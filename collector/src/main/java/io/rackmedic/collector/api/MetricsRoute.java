package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.FleetBoard;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.metrics.Scrape;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;

/** Streams {@code /metrics} at the pace at which the scraper reads. */
final class MetricsRoute {
  private static final int MOST_SCRAPES = 16;

  private final FleetBoard board;
  private final Meters meters;
  private int scrapes;

  MetricsRoute(FleetBoard board, Meters meters) {
    this.board = board;
    this.meters = meters;
  }

  void serve(RoutingContext request) {
    if (scrapes >= MOST_SCRAPES) {
      Replies.error(request, 503, MOST_SCRAPES + " scrapes are already under way.");
      return;
    }
    scrapes++;
    request.addEndHandler(_ -> scrapes--);
    pump(
        request
            .response()
            .setChunked(true)
            .putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8"),
        new Scrape(board, meters));
  }

  /** The next chunk is made only when the last has been written. */
  private static void pump(HttpServerResponse response, Scrape scrape) {
    Buffer chunk = Buffer.buffer(scrape.next());
    if (scrape.hasNext()) {
      Context context = requireNonNull(Vertx.currentContext());
      response.write(chunk).onSuccess(_ -> context.runOnContext(_ -> pump(response, scrape)));
    } else {
      response.end(chunk);
    }
  }
}

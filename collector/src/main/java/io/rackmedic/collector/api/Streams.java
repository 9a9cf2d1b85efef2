package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.link.Hangup;
import io.rackmedic.core.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends long answers at the pace at which they are read. It belongs to the HTTP port's event loop.
 */
final class Streams {
  private static final int MOST = 64;

  /** The one that has waited longest for its reader comes first. */
  private final LinkedHashSet<RoutingContext> open = new LinkedHashSet<>();

  /** Readers that have stalled give way, so that they cannot lock the others out. */
  void send(RoutingContext request, Iterator<Buffer> chunks) {
    if (open.size() >= MOST) {
      Hangup.atOnce(open.removeFirst().request().connection());
    }
    open.add(request);
    request.addEndHandler(_ -> open.remove(request));
    request.response().setChunked(true);
    pump(request, chunks, requireNonNull(Vertx.currentContext()));
  }

  /** The next chunk is made only when the last has been written. */
  private void pump(RoutingContext request, Iterator<Buffer> chunks, Context context) {
    if (!open.contains(request)) {
      return;
    }
    open.addLast(request);
    Buffer chunk = chunks.next();
    if (chunks.hasNext()) {
      request
          .response()
          .write(chunk)
          .onSuccess(_ -> context.runOnContext(_ -> pump(request, chunks, context)));
    } else {
      request.response().end(chunk);
    }
  }

  /** A page whose one list is called {@code nodes}. Each item is made only when it is due. */
  <T> void sendNodes(
      RoutingContext request, List<T> items, Function<T, Object> view, @Nullable String next) {
    int atOnce = 20;
    int chunks = Math.max(1, Math.ceilDiv(items.size(), atOnce));
    Replies.asJson(request);
    send(
        request,
        IntStream.range(0, chunks)
            .mapToObj(chunk ->
                Buffer.buffer(
                    items
                        .subList(chunk * atOnce, Math.min(items.size(), (chunk + 1) * atOnce))
                        .stream()
                        .map(view)
                        .map(Json::write)
                        .collect(
                            joining(
                                ",",
                                chunk == 0 ? "{\"nodes\":[" : ",",
                                chunk < chunks - 1
                                    ? ""
                                    : next == null
                                        ? "]}\n"
                                        : "],\"next\":" + Json.write(next) + "}\n"))))
            .iterator());
  }
}

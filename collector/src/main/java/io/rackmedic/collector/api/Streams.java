package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends long answers at the pace at which they are read. It belongs to the HTTP port's event loop.
 */
final class Streams {
  private static final int MOST = 64;

  /** What is left of each answer. The one that has waited longest for its reader comes first. */
  private final LinkedHashMap<RoutingContext, Iterator<Buffer>> open = new LinkedHashMap<>();

  /** Readers that have stalled give way, so that they cannot lock the others out. */
  void send(RoutingContext request, Iterator<Buffer> chunks) {
    if (open.size() >= MOST) {
      open.pollFirstEntry().getKey().request().connection().close();
    }
    open.put(request, chunks);
    request.addEndHandler(_ -> open.remove(request));
    request.response().setChunked(true);
    pump(request, requireNonNull(Vertx.currentContext()));
  }

  /** The next chunk is made only when the last has been written. */
  private void pump(RoutingContext request, Context context) {
    Iterator<Buffer> chunks = open.get(request);
    if (chunks == null) {
      return;
    }
    open.putLast(request, chunks);
    Buffer chunk = chunks.next();
    if (chunks.hasNext()) {
      request
          .response()
          .write(chunk)
          .onSuccess(_ -> context.runOnContext(_ -> pump(request, context)));
    } else {
      request.response().end(chunk);
    }
  }

  /** A page whose one list is called {@code nodes}. Each item is made only when it is due. */
  <T> void sendNodes(
      RoutingContext request, List<T> items, Function<T, Object> view, @Nullable String next) {
    Replies.asJson(request);
    send(request, new NodePage(items.stream().map(view).iterator(), next));
  }
}

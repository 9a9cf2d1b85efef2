package io.rackmedic.collector.api;

import io.rackmedic.core.text.BadInputException;
import io.vertx.ext.web.RoutingContext;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parameters by which lists are read a page at a time. */
final class Paging {
  private static final int USUAL_PAGE = 100;
  private static final int LARGEST_PAGE = 1000;

  private Paging() {}

  /** For what is stored, which comes newest first. */
  static long before(RoutingContext request) {
    return number(request, "before", Long.MAX_VALUE, Long.MAX_VALUE);
  }

  static int limit(RoutingContext request) {
    return (int) number(request, "limit", USUAL_PAGE, LARGEST_PAGE);
  }

  /**
   * For what is in memory. It comes whole and as it is given, unless {@code limit} or {@code after}
   * asks for a page, and then in the order of its keys.
   */
  static <T, P> P byKey(
      RoutingContext request,
      List<T> all,
      Function<T, String> key,
      BiFunction<List<T>, @Nullable String, P> page) {
    String after = request.queryParams().get("after");
    if (after == null && !request.queryParams().contains("limit")) {
      return page.apply(all, null);
    }
    int limit = limit(request);
    List<T> rest =
        all.stream()
            .filter(item -> after == null || key.apply(item).compareTo(after) > 0)
            .sorted(Comparator.comparing(key))
            .limit(limit + 1L)
            .toList();
    return rest.size() > limit
        ? page.apply(rest.subList(0, limit), key.apply(rest.get(limit - 1)))
        : page.apply(rest, null);
  }

  static long number(RoutingContext request, String name, long otherwise, long most) {
    String text = request.queryParams().get(name);
    if (text == null) {
      return otherwise;
    }
    if (text.matches("[1-9]\\d{0,17}") && Long.parseLong(text) <= most) {
      return Long.parseLong(text);
    }
    throw new BadInputException(
        "'"
            + name
            + "' must be a whole number from 1"
            + (most == Long.MAX_VALUE ? " up." : " to " + most + "."));
  }
}

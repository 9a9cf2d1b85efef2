package io.rackmedic.collector.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jspecify.annotations.Nullable;

/**
 * The web page, the runbooks and the API's description. They come from the jars, hold no data, and
 * need no token.
 */
public final class PageRoutes {
  private static final String OURS = "/io/rackmedic/collector/";
  private static final String PREACT =
      "/META-INF/resources/webjars/preact/10.27.2/dist/preact.module.js";

  /** Whatever a node makes the page show, it cannot run, load or send anything. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html",
          "md",
          "text/html",
          "js",
          "text/javascript",
          "css",
          "text/css",
          "svg",
          "image/svg+xml",
          "yaml",
          "application/yaml");

  private record Asset(String text, String type, String tag) {}

  private final SerialWorker reader;

  /** Only what exists is kept, so the jars bound it. */
  private final Map<String, Asset> assets = new ConcurrentHashMap<>();

  public PageRoutes(SerialWorker reader) {
    this.reader = reader;
  }

  void mount(Router root) {
    root.get("/").handler(request -> serve(request, OURS + "page/index.html"));
    root.get("/openapi.yaml").handler(request -> serve(request, OURS + "api/openapi.yaml"));
    root.get("/page/:file")
        .handler(request ->
            named(
                request,
                "file",
                "[a-z-]+\\.(js|css|svg)",
                file -> file.equals("preact.js") ? PREACT : OURS + "page/" + file));
    root.get("/runbooks/:alert")
        .handler(request ->
            named(
                request,
                "alert",
                "[A-Za-z]+(\\.md)?",
                alert -> OURS + "runbooks/" + alert.replace(".md", "") + ".md"));
  }

  private void named(
      RoutingContext request, String parameter, String form, UnaryOperator<String> resource) {
    String name = requireNonNull(request.pathParam(parameter));
    if (name.matches(form)) {
      serve(request, resource.apply(name));
    } else {
      request.next();
    }
  }

  private void serve(RoutingContext request, String resource) {
    reader
        .ask(() -> Optional.ofNullable(assets.computeIfAbsent(resource, PageRoutes::read)))
        .onFailure(request::fail)
        .onSuccess(found -> found.ifPresentOrElse(asset -> send(request, asset), request::next));
  }

  private static void send(RoutingContext request, Asset asset) {
    HttpServerResponse response =
        request
            .response()
            .putHeader("Content-Type", asset.type())
            .putHeader("ETag", asset.tag())
            .putHeader("Cache-Control", "no-cache")
            .putHeader("Content-Security-Policy", POLICY)
            .putHeader("X-Content-Type-Options", "nosniff")
            .putHeader("Referrer-Policy", "no-referrer");
    if (asset.tag().equals(request.request().getHeader("If-None-Match"))) {
      response.setStatusCode(304).end();
    } else {
      response.end(asset.text());
    }
  }

  private static @Nullable Asset read(String resource) {
    try (InputStream in = PageRoutes.class.getResourceAsStream(resource)) {
      if (in == null) {
        return null;
      }
      String source = new String(in.readAllBytes(), UTF_8);
      String ending = resource.substring(resource.lastIndexOf('.') + 1);
      String text = ending.equals("md") ? runbook(source) : source;
      return new Asset(
          text,
          TYPES.get(ending) + "; charset=utf-8",
          "W/\"" + Secrets.hash(text).substring(0, 16) + "\"");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String runbook(String markdown) {
    return requireNonNull(read(OURS + "page/runbook.html"))
        .text()
        .replace(
            "<!-- runbook -->",
            HtmlRenderer.builder()
                .escapeHtml(true)
                .build()
                .render(Parser.builder().build().parse(markdown)));
  }
}

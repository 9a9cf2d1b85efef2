package io.rackmedic.collector.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.link.ConnectionLimit;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Address;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebPortTest {
  private static final String GET = "GET / HTTP/1.1\r\nHost: a\r\n";

  private final Vertx vertx = Vertx.vertx();
  private final Streams streams = new Streams();
  private HttpServer server;

  record Page(List<String> nodes, String next) {}

  @AfterEach
  void close() {
    vertx.close().await();
  }

  @ParameterizedTest
  @CsvSource({"0, , gzip", "20, , 'deflate;q=0.5, gzip;q=1'", "45, gpu\"45, gzip"})
  void aPageOfNodesComesWholeAndGzipped(int count, String next, String accepted) throws Exception {
    List<String> names = IntStream.range(0, count).mapToObj(node -> "é" + node).toList();
    serve(Duration.ofMinutes(1), request -> streams.sendNodes(request, names, name -> name, next));
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.actualPort()))
            .header("Accept-Encoding", accepted)
            .build();
    try (var client = HttpClient.newHttpClient();
        InputStream body =
            new GZIPInputStream(
                client.send(request, HttpResponse.BodyHandlers.ofInputStream()).body())) {
      assertThat(new String(body.readAllBytes(), UTF_8))
          .isEqualTo(Json.write(new Page(names, next)) + "\n");
    }
  }

  @Test
  void aPeerThatSendsButNeverReadsIsClosed() throws Exception {
    serve(
        Duration.ofSeconds(1),
        request ->
            streams.send(
                request, Stream.generate(() -> Buffer.buffer(new byte[65_536])).iterator()));
    try (Socket deaf = send(GET + "Transfer-Encoding: chunked\r\n\r\n")) {
      assertThatThrownBy(
              () -> {
                for (int piece = 0; piece < 150; piece++) {
                  Thread.sleep(200);
                  deaf.getOutputStream().write("1\r\nx\r\n".getBytes(UTF_8));
                }
              })
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void connectionsThatCannotCloseYetAreBoundedToo() throws Exception {
    server =
        vertx
            .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
            .connectionHandler(new ConnectionLimit(10, 1)::admit)
            .requestHandler(request -> request.response().end(Buffer.buffer(new byte[32 << 20])))
            .listen(0, "127.0.0.1")
            .await();
    try (Socket evicted = send(GET + "\r\n")) {
      assertThat(evicted.getInputStream().read()).isEqualTo('H');
      try (Socket admitted = send(GET + "\r\n")) {
        assertThat(admitted.getInputStream().read()).isEqualTo('H');
        try (Socket refused = send("")) {
          assertThat(refused.getInputStream().read()).isEqualTo(-1);
        }
        evicted.getInputStream().transferTo(OutputStream.nullOutputStream());
        try (Socket later = send(GET + "\r\n")) {
          assertThat(later.getInputStream().read()).isEqualTo('H');
        }
      }
    }
  }

  private void serve(Duration writeTimeout, Handler<RoutingContext> route) {
    var port = new WebPort(writeTimeout);
    Router router = Router.router(vertx);
    router.get("/").handler(route);
    port.serve(router);
    server = port.listen(vertx, Address.parse("127.0.0.1:0"), null).await();
  }

  private Socket send(String request) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), server.actualPort());
    socket.setSoTimeout(30_000);
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }
}

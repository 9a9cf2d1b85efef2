package io.rackmedic.collector.bmc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Requests to one BMC. Whatever it answers, none goes to another host or port. */
final class RedfishHttp {
  private static final Duration DEADLINE = Duration.ofSeconds(20);
  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final int MAX_REDIRECTS = 2;

  private final BmcLogin login;
  private final TrustManager trust;
  private final Password password;

  RedfishHttp(BmcLogin login, TrustManager trust, Password password) {
    this.login = login;
    this.trust = trust;
    this.password = password;
  }

  String address() {
    return login.address();
  }

  /** Some BMCs redirect a path to the same with a last slash. */
  JsonNode get(String link) throws IOException {
    HttpResponse<String> answer = send(request(link).GET());
    for (int hops = 0; answer.statusCode() / 100 == 3 && hops < MAX_REDIRECTS; hops++) {
      answer = send(request(answer.headers().firstValue("Location").orElse("")).GET());
    }
    requireSuccess(answer);
    try {
      return Json.read(answer.body(), JsonNode.class);
    } catch (MalformedException e) {
      throw failure("its answer for " + link + " is not JSON");
    }
  }

  /** It is sent once, and is never redirected. */
  void post(String link, Object body) throws IOException {
    requireSuccess(
        send(
            request(link)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)))));
  }

  /** Empty if the link leads anywhere but to this BMC's Redfish service. */
  Optional<URI> resolve(String link) throws IOException {
    URI root = root();
    try {
      URI uri = root.resolve(new URI(link));
      boolean own =
          "https".equals(uri.getScheme())
              && root.getHost().equalsIgnoreCase(uri.getHost())
              && (uri.getPort() < 0 ? 443 : uri.getPort()) == login.port()
              && uri.getRawPath().startsWith("/redfish/");
      return own ? Optional.of(root.resolve(uri.getRawPath())) : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  private URI root() throws IOException {
    try {
      return new URI("https://" + address() + "/").parseServerAuthority();
    } catch (URISyntaxException e) {
      throw failure("its address is neither a host name nor an IP address");
    }
  }

  private HttpRequest.Builder request(String link) throws IOException {
    URI uri =
        resolve(link)
            .orElseThrow(() -> failure("it points to '" + link + "', which is not on this BMC"));
    return HttpRequest.newBuilder(uri)
        .header("Authorization", "Basic " + password.asBasicCredentials(login.user()))
        .header("Accept", "application/json")
        .header("OData-Version", "4.0");
  }

  /** Each request has a connection of its own, since BMCs drop idle ones without a word. */
  private HttpResponse<String> send(HttpRequest.Builder request) throws IOException {
    HttpClient client = newClient();
    try {
      return client
          .sendAsync(
              request.build(),
              HttpResponse.BodyHandlers.limiting(
                  HttpResponse.BodyHandlers.ofString(UTF_8), MAX_BODY_BYTES))
          .get(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw failure("it did not answer within " + Durations.format(DEADLINE));
    } catch (ExecutionException e) {
      throw failure(
          e.getCause() instanceof ConnectException
              ? "no connection could be made"
              : Texts.reason(e));
    } catch (InterruptedException e) {
      throw failure("the collector is stopping");
    } finally {
      client.shutdownNow();
    }
  }

  private HttpClient newClient() {
    try {
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, new TrustManager[] {trust}, null);
      return HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .followRedirects(HttpClient.Redirect.NEVER)
          .proxy(HttpClient.Builder.NO_PROXY)
          .sslContext(tls)
          .build();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has TLS", e);
    }
  }

  private void requireSuccess(HttpResponse<String> answer) throws IOException {
    int status = answer.statusCode();
    if (status / 100 != 2) {
      String why = status == 401 ? "it refuses the user or the password" : message(answer.body());
      throw failure(
          "%s %s: HTTP %d%s"
              .formatted(
                  answer.request().method(),
                  answer.uri().getRawPath(),
                  status,
                  why.isEmpty() ? "" : ": " + why));
    }
  }

  private static String message(String body) {
    try {
      JsonNode error = Json.read(body, JsonNode.class).path("error");
      return error
          .path("@Message.ExtendedInfo")
          .path(0)
          .path("Message")
          .asText(error.path("message").asText(""));
    } catch (MalformedException e) {
      return "";
    }
  }

  private IOException failure(String why) {
    return new IOException(Texts.clip(password.maskIn(why, login.user()), 300));
  }
}

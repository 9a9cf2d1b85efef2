package io.rackmedic.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.process.UnavailableException;
import io.rackmedic.runtime.settings.HttpClients;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Urls;
import io.rackmedic.runtime.settings.Value;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that find a collector, and the calls to it. */
public final class ApiClient {
  private static final Setting<List<URI>> URL =
      new Setting<>(
          "url", value -> value.oneOrMore(text -> Urls.parse(text, "http://head01:9477")));
  private static final Setting<Path> TOKEN_FILE = new Setting<>("tokenFile", Value::path);
  private static final Setting<Path> CA_FILE = new Setting<>("caFile", Value::neighbour);
  public static final List<Setting<?>> SETTINGS = List.of(URL, TOKEN_FILE, CA_FILE);
  private static final Duration DEADLINE = Duration.ofSeconds(30);

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  // Read through Settings, which also knows the file and the variables.
  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The URL of the collector's API. Separate several collectors with commas. Default:"
              + " http://127.0.0.1:9477")
  @Nullable String url;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description =
          "An admin or viewer token. Default: admin.token in the collector's default data folder.")
  @Nullable String tokenFile;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description = "The CA certificate for an https URL, if the site runs its own CA.")
  @Nullable String caFile;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings. Default: /etc/rackmedic/client.yaml")
  @Nullable String config;

  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** With a leading ampersand, or nothing for no value. */
  static String parameter(String name, @Nullable Object value) {
    return value == null ? "" : "&" + name + "=" + encode(value.toString());
  }

  public <T> T get(String path, Class<T> answer) {
    return call("GET", path, null, answer);
  }

  public <T> T call(String method, String path, @Nullable Object body, Class<T> answer) {
    return call(method, path, body, answer, DEADLINE);
  }

  public <T> T call(
      String method, String path, @Nullable Object body, Class<T> answer, Duration deadline) {
    return exchange(method, path, body, text -> Json.read(text, answer), deadline);
  }

  /** For a route whose answer is not JSON. */
  public String getText(String path) {
    return exchange("GET", path, null, text -> text, DEADLINE);
  }

  private interface Parser<T> {
    T parse(String text) throws MalformedException;
  }

  private <T> T exchange(
      String method, String path, @Nullable Object body, Parser<T> parser, Duration deadline) {
    Settings settings = settings();
    String token = token(settings);
    HttpClient client = HttpClients.builder(settings.find(CA_FILE), DEADLINE).build();
    URI base = LeaderFinder.among(urls(settings), client);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(base + "/api/v1/" + path))
            .timeout(deadline)
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(Json.write(body)))
            .build();
    try {
      HttpResponse<String> response =
          client
              .sendAsync(request, HttpResponse.BodyHandlers.ofString())
              .get(deadline.toSeconds(), TimeUnit.SECONDS);
      if (response.statusCode() / 100 == 2) {
        return parser.parse(response.body());
      }
      String error = Json.read(response.body(), ApiError.class).error();
      throw response.statusCode() / 100 == 4
          ? new BadInputException(error)
          : new UnavailableException(error, null);
    } catch (MalformedException e) {
      throw new UnavailableException(
          base + " does not answer like a collector's API. Check --url.", e);
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      if (e.getCause() instanceof SSLHandshakeException) {
        throw new UnavailableException(
            "Cannot trust "
                + base
                + ": "
                + Texts.reason(e).replaceFirst("\\.$", "")
                + ". Check the host's name, and give --ca-file for the site's own authority.",
            e);
      }
      String reason =
          e.getCause() instanceof ConnectException ? "could not connect" : Texts.reason(e);
      throw new UnavailableException(
          "No collector answers at "
              + base
              + ": "
              + reason
              + ". Is it running, and is --url its --listen address, with https:// if it has a"
              + " certificate?",
          e);
    } finally {
      client.shutdownNow();
    }
  }

  private Settings settings() {
    return Settings.of(command, SETTINGS, Path.of("/etc/rackmedic/client.yaml"));
  }

  private static List<URI> urls(Settings settings) {
    return settings.get(URL, List.of(URI.create("http://127.0.0.1:9477")));
  }

  public URI firstUrl() {
    return urls(settings()).getFirst();
  }

  private static String token(Settings settings) {
    Path file = settings.get(TOKEN_FILE, DataFolder.defaultFor("collector").resolve("admin.token"));
    if (settings.find(TOKEN_FILE).isEmpty() && !Files.isReadable(file)) {
      throw new BadInputException(
          "No token at "
              + file
              + ". Give --token-file, such as admin.token in the collector's --data folder.");
    }
    String token = TextFiles.read(file, "the token file").strip();
    if (!Secrets.isWellFormed(token)) {
      throw new BadInputException(
          file
              + (JoinToken.parse(token).isPresent()
                  ? " holds a join token, which is for agents. Use an admin or viewer token."
                  : " does not hold a token."));
    }
    return token;
  }
}

package io.rackmedic.runtime.settings;

import java.net.http.HttpClient;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Makes HTTP clients that trust what the settings say. */
public final class HttpClients {
  private HttpClients() {}

  /** With no file, the runtime's own public authorities are believed. */
  public static HttpClient.Builder builder(Optional<Path> caFile, Duration deadline) {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(deadline);
    return caFile.map(file -> client.sslContext(trusting(file))).orElse(client);
  }

  private static SSLContext trusting(Path caFile) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {new SiteAuthorities(caFile).trust()}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has TLS", e);
    }
  }
}

package io.rackmedic.cli.client;

import io.rackmedic.runtime.settings.SiteAuthorities;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Makes the client with which a command calls collectors. */
final class HttpClients {
  private HttpClients() {}

  /** With no file, the runtime's own public authorities are believed. */
  static HttpClient open(Optional<Path> caFile, Duration deadline) {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(deadline);
    return caFile.map(file -> client.sslContext(trusting(file))).orElse(client).build();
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

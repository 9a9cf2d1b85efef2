package io.rackmedic.collector.notice;

import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Durations;
import io.rackmedic.runtime.settings.HttpClients;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Posts to one receiver. No answer of it repeats the address. */
final class Webhook implements Outbox.Sender, AutoCloseable {
  private static final Duration DEADLINE = Duration.ofSeconds(10);

  /** The message itself is at fault, and would be again. */
  private static final Set<Integer> REFUSALS = Set.of(400, 413, 422);

  private final Receiver receiver;
  private final HttpClient client;

  Webhook(Receiver receiver) {
    this.receiver = receiver;
    HttpClient.Builder builder =
        HttpClients.builder(Optional.ofNullable(receiver.caFile()), DEADLINE);
    Address proxy = receiver.proxy();
    if (proxy != null) {
      builder.proxy(
          ProxySelector.of(InetSocketAddress.createUnresolved(proxy.host(), proxy.port())));
    }
    client = builder.build();
  }

  @Override
  public Outbox.Delivery send(Message message) {
    HttpRequest request =
        HttpRequest.newBuilder(receiver.url())
            .timeout(DEADLINE)
            .header("Content-Type", message.contentType())
            .POST(HttpRequest.BodyPublishers.ofString(message.body()))
            .build();
    var answer = client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    try {
      int status = answer.get(DEADLINE.toSeconds(), TimeUnit.SECONDS).statusCode();
      String problem = "it answered with the status " + status;
      return status / 100 == 2
          ? new Outbox.Delivery.Sent()
          : REFUSALS.contains(status)
              ? new Outbox.Delivery.Refused(problem)
              : new Outbox.Delivery.Failed(problem);
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      answer.cancel(true);
      return new Outbox.Delivery.Failed(
          switch (e.getCause()) {
            case ConnectException _ -> "no connection could be made";
            case SSLException _ ->
                "TLS failed. If its certificate is from the site's own authority, set caFile";
            case HttpTimeoutException _ -> "it did not answer within " + Durations.format(DEADLINE);
            case null -> "it did not answer within " + Durations.format(DEADLINE);
            default -> "the connection broke";
          });
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
  }
}

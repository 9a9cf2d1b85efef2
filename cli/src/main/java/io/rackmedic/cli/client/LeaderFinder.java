package io.rackmedic.cli.client;

import io.rackmedic.core.api.ApiError;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Finds the collector that leads, before anything is sent that must not be sent twice. */
final class LeaderFinder {
  private static final Duration DEADLINE = Duration.ofSeconds(3);

  private LeaderFinder() {}

  /**
   * The first that is ready; else one that leads without its database; else any, to hear what is
   * wrong.
   */
  static URI among(List<URI> collectors, HttpClient client) {
    if (collectors.size() == 1) {
      return collectors.getFirst();
    }

    var ready = new CompletableFuture<URI>();
    List<CompletableFuture<Optional<HttpResponse<Void>>>> answers =
        collectors.stream().map(collector -> ask(client, collector, ready)).toList();
    CompletableFuture.anyOf(
            ready, CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new)))
        .join();
    return ready.isDone()
        ? ready.join()
        : IntStream.range(0, collectors.size())
            .boxed()
            .min(
                Comparator.comparing(i ->
                    answers
                        .get(i)
                        .join()
                        .map(answer ->
                            answer.headers().firstValue(ApiError.STANDBY_HEADER).isEmpty() ? 0 : 1)
                        .orElse(2)))
            .map(collectors::get)
            .orElseThrow();
  }

  private static CompletableFuture<Optional<HttpResponse<Void>>> ask(
      HttpClient client, URI collector, CompletableFuture<URI> ready) {
    return client
        .sendAsync(
            HttpRequest.newBuilder(URI.create(collector + "/readyz")).build(),
            HttpResponse.BodyHandlers.discarding())
        .orTimeout(DEADLINE.toSeconds(), TimeUnit.SECONDS)
        .thenApply(answer -> {
          if (answer.statusCode() == 200) {
            ready.complete(collector);
          }
          return Optional.of(answer);
        })
        .exceptionally(_ -> Optional.empty());
  }
}

package io.rackmedic.collector.scheduler;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.rackmedic.collector.clock.ManualClock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ObjectCacheTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);

  @Test
  void aListThatNeverEndsIsAskedForAgainWithMorePatience() throws Exception {
    var lists = new Semaphore(0);
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/api/v1/nodes",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write('{');
          exchange.getResponseBody().flush();
          lists.release();
        });
    server.start();
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort() + "/");
    var informers = new AtomicInteger();
    try (var client = new KubernetesClientBuilder().withConfig(config).build();
        var cache =
            new ObjectCache<>(
                () -> {
                  informers.incrementAndGet();
                  return client.nodes().runnableInformer(0);
                },
                Node.class,
                client,
                KubeNode::of,
                clock)) {
      assertThat(lists.tryAcquire(60, SECONDS)).isTrue();

      assertThat(informersAt(59, cache, informers)).isEqualTo(1);
      assertThat(informersAt(61, cache, informers)).isEqualTo(2);
      assertThat(lists.tryAcquire(60, SECONDS)).isTrue();
      assertThat(informersAt(180, cache, informers)).isEqualTo(2);
      assertThat(informersAt(182, cache, informers)).isEqualTo(3);
    } finally {
      server.stop(0);
    }
  }

  private int informersAt(int seconds, ObjectCache<?, ?> cache, AtomicInteger informers) {
    clock.setElapsed(Duration.ofSeconds(seconds));
    assertThatIOException().isThrownBy(cache::all).withMessageContaining("not being followed");
    return informers.get();
  }
}

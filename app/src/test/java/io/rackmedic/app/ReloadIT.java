package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SettingsView;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Signals to real processes, a real script in a host tree, and a webhook on loopback. */
class ReloadIT extends ClusterTestBase {
  private final List<String> posted = new CopyOnWriteArrayList<>();

  private List<String> reloads(String path) throws Exception {
    return cluster
        .get(path + "?kind=settings", HistoryEntry.Page.class)
        .history()
        .reversed()
        .stream()
        .map(HistoryEntry::summary)
        .toList();
  }

  private void hangUp(Program program, Path file, String yaml, String expected) throws Exception {
    Files.writeString(file, yaml);
    program.signal("HUP");
    program.awaitOutput("Reload: .*" + Pattern.quote(expected));
  }

  @Test
  void theCollectorAndTheAgentReloadAndNoticesGetPastADeadReceiver() throws Exception {
    Program collector = cluster.startCollector("");
    HostTree tree = tree("gpu01", 0, 1);
    tree.write("/etc/rackmedic/agent.yaml", "allow: []");
    Program agent = cluster.startAgent("gpu01", tree, Map.of());
    cluster.awaitUp("gpu01");
    Path file = folder.resolve("collector.yaml");
    Vertx vertx = Vertx.vertx();
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      HttpServer hook =
          vertx
              .createHttpServer()
              .requestHandler(request ->
                  request
                      .body()
                      .onSuccess(body -> {
                        posted.add(request.getHeader("Content-Type") + " " + body);
                        request.response().setStatusCode(posted.size() == 1 ? 503 : 204).end();
                      }))
              .listen(0, "127.0.0.1")
              .await();
      Files.writeString(
          folder.resolve("live"), "\ufeffhttp://127.0.0.1:" + hook.actualPort() + "/SECRET\r\n");
      Files.writeString(
          folder.resolve("dead"), "http://127.0.0.1:" + silent.getLocalPort() + "/SECRET");
      hangUp(
          collector,
          file,
          """
          automation: auto
          silence: 1m
          notices:
            - {name: dead, urlFile: dead, format: slack, gather: 1s}
            - {name: live, urlFile: live, gather: 1s, events: [draining]}
          """,
          "Changed: automation, from assist to auto; notices. Only a restart changes: silence.");
      hangUp(collector, file, "automation: never", "the old ones stay in force: " + file + ":1");
      hangUp(collector, file, "# nothing\n", "The settings file is empty or gone.");
      assertThat(cluster.client("automation").succeeded().out()).contains("Its level is auto");
      cluster.awaitMetrics("rackmedic_settings_reload_failed 1.0");

      cluster.post("drains", "{\"nodes\": \"gpu01\", \"reason\": \"new PDU\"}");
      await().atMost(Cluster.TIMEOUT).until(() -> posted.size() == 2);
      assertThat(posted.getLast())
          .isEqualTo(posted.getFirst())
          .startsWith("application/cloudevents+json")
          .contains("io.rackmedic.draining", "new PDU");
      cluster.awaitMetrics("rackmedic_notice_receivers_failing 1.0");
      assertThat(
              collector.err()
                  + Json.write(cluster.get("settings", SettingsView.class))
                  + reloads("history"))
          .doesNotContain("SECRET");
      assertThat(reloads("history")).hasSize(3);
    } finally {
      vertx.close().await();
    }

    cluster.post("returns", "{\"nodes\": \"gpu01\", \"untested\": true}");
    Path agents = tree.at("/etc/rackmedic/agent.yaml");
    hangUp(agent, agents, "alow: [run-script]", "unknown key 'alow'");
    hangUp(
        agent,
        agents,
        "allow: [run-script]\ntrustPin: true",
        "Changed: allow. Only a restart changes: trustPin.");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() -> assertThat(reloads("nodes/gpu01/history")).hasSize(2));
    cluster.awaitUp("gpu01");

    tree.install("/etc/rackmedic/scripts/upgrade", "echo it broke; exit 3");
    Program rollout = cluster.client("rollout", "gpu01", "--script", "upgrade", "--wait");
    assertThat(rollout.out()).contains("is halted", "upgrade exited with 3: it broke");

    // No new agent could start from this folder, so the old one must go on watching.
    Path state = tree.at("/var/lib/rackmedic/agent/state.json");
    assertThat(state).isRegularFile();
    await()
        .ignoreExceptions()
        .untilAsserted(() -> {
          Files.delete(state);
          Files.createDirectory(state);
        });
    hangUp(agent, agents, "allow: []", "the old ones stay in force: Cannot read state.json");
    tree.logXid(900, 79);
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.node("gpu01").faults())
                .extracting(Finding::kind)
                .contains("gpu-xid"));
  }
}

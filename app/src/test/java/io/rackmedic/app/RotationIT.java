package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Replacing certificates, tokens and credentials under a running collector and agent. */
@Tag("full")
class RotationIT extends ClusterTestBase {
  /** Makes NAME.ca, and NAME.crt and NAME.key for localhost. */
  private void issue(String name, String keyOptions) throws Exception {
    Prerequisites.programs("openssl");
    Program.run(
            folder,
            "sh",
            "-ec",
            """
            cd "$0"
            openssl req -x509 -newkey rsa:2048 -nodes -subj "/CN=$1 authority" -keyout "$1.ca-key" -out "$1.ca"
            openssl req -x509 -newkey $2 -nodes -subj /CN=localhost -CA "$1.ca" -CAkey "$1.ca-key" -keyout "$1.pkcs8" -out "$1.crt" \\
              -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
            openssl pkey -traditional -in "$1.pkcs8" -out "$1.key"
            """,
            folder,
            name,
            keyOptions)
        .succeeded();
  }

  private void put(String from, String to) throws IOException {
    Files.copy(folder.resolve(from), folder.resolve(to), StandardCopyOption.REPLACE_EXISTING);
  }

  private Program status(String host, String caFile) throws Exception {
    return Program.rackmedic(
        folder,
        "status",
        "--url",
        "https://" + cluster.address().replace("127.0.0.1", host),
        "--token-file",
        cluster.token(Role.ADMIN),
        "--ca-file",
        folder.resolve(caFile));
  }

  @Test
  void theSitesCertificatesAreUsedOnBothPortsAndReloaded() throws Exception {
    issue("old", "rsa:2048");
    issue("new", "ec -pkeyopt ec_paramgen_curve:P-256");
    put("old.crt", "site.crt");
    put("old.pkcs8", "site.key");
    put("old.ca", "trusted.ca");
    Program collector =
        cluster.startCollector(
            "tls: {certificate: site.crt, key: site.key}\n"
                + "agentTls: {certificate: site.crt, key: site.key}");
    String byName = cluster.agentAddress().replace("127.0.0.1", "localhost");
    Map<String, String> trusting =
        Map.of("RACKMEDIC_CA_FILE", folder.resolve("trusted.ca").toString());
    Program agent = cluster.startAgent("gpu01", tree("gpu01", 0, 1), trusting, byName);
    agent.awaitOutput("Connected");
    cluster.startAgent("gpu02", tree("gpu02", 0, 1), Map.of(), byName).awaitOutput("set 'caFile'");
    cluster
        .startAgent("gpu03", tree("gpu03", 0, 1), trusting)
        .awaitOutput("No subject alternative names matching");
    assertThat(status("localhost", "old.ca").out()).contains("gpu01");
    assertThat(status("127.0.0.1", "old.ca").err()).contains("Cannot trust");
    assertThat(cluster.client("status").err()).contains("https://");
    assertThat(
            Program.run(
                    folder,
                    "curl",
                    "-sS",
                    "--cacert",
                    folder.resolve("old.ca"),
                    "https://"
                        + cluster.address().replace("127.0.0.1", "localhost")
                        + "/metrics/targets")
                .out())
        .contains("\"__scheme__\":\"https\"");

    put("new.crt", "site.crt");
    collector.awaitOutput("The earlier certificate stays in use");
    status("localhost", "old.ca").succeeded();
    put("new.key", "site.key");
    await().atMost(Cluster.TIMEOUT).until(() -> status("localhost", "new.ca").exitCode() == 0);
    assertThat(status("localhost", "old.ca").err()).contains("Cannot trust");
    assertThat(agent.err()).as("it was never disconnected").doesNotContain("No connection");

    put("new.ca", "trusted.ca");
    Program.rackmedic(
            folder,
            "token",
            "revoke",
            "node",
            "gpu01",
            "--url",
            "https://" + cluster.address().replace("127.0.0.1", "localhost"),
            "--token-file",
            cluster.token(Role.ADMIN),
            "--ca-file",
            folder.resolve("new.ca"))
        .succeeded();
    agent.awaitOutput("(?s)revoked.*Connected");
  }

  @Test
  void aRevokedCredentialNeverComesBackAndNoSecretShows() throws Exception {
    HostTree tree = tree("gpu01", 1, 1);
    tree.removeUvmNodes();
    tree.install("/usr/bin/nvidia-modprobe", "env > environment");
    Program collector = cluster.startCollector("");
    Program agent = cluster.startAgent("gpu01", tree, Map.of("SITE_SECRET", "hunter2"));
    cluster.awaitUp("gpu01");
    Path credential = tree.at("/var/lib/rackmedic/agent/credential");
    String stolen = Files.readString(credential).strip();
    String oldJoin = AgentSettings.readJoinToken(cluster.token(Role.JOIN)).secret();

    String newJoin = cluster.client("token", "create", "join", "second").succeeded().out();
    cluster.client("token", "revoke", "join", "initial").succeeded();
    assertThat(agent.err()).doesNotContain("No connection");
    cluster.client("token", "revoke", "node", "gpu01").succeeded();
    agent.awaitOutput("neither its credential nor its join token");
    Files.writeString(cluster.token(Role.JOIN), newJoin);
    agent.awaitOutput("(?s)revoked.*Connected");
    cluster.awaitUp("gpu01");

    String renewed = Files.readString(credential).strip();
    assertThat(renewed).isNotEqualTo(stolen);
    assertThat(credential.resolveSibling("credential.candidate")).isEmptyFile();
    await().atMost(Cluster.TIMEOUT).until(() -> Files.exists(tree.at("/environment")));
    Program.rackmedic(folder, "capture", folder.resolve("capture.zip"), "--root", tree.root());
    var shown =
        new StringBuilder(
            cluster.metrics()
                + collector.err()
                + agent.err()
                + Files.readString(tree.at("/environment")));
    shown.append(
        new String(
            FuzzTarget.unzipped(Files.readAllBytes(folder.resolve("capture.zip"))), ISO_8859_1));
    for (String route : List.of("history", "tokens", "nodes")) {
      shown.append(cluster.get(route, JsonNode.class));
    }
    for (Program program : List.of(collector, agent)) {
      shown.append(Files.readString(Path.of("/proc/" + program.process().pid() + "/cmdline")));
    }
    assertThat(shown.toString())
        .contains("token-revoked", "manifest.json", "--token-file")
        .doesNotContain(
            stolen,
            renewed,
            oldJoin,
            JoinToken.parse(newJoin.strip()).orElseThrow().secret(),
            cluster.adminToken(),
            "hunter2",
            Files.readAllLines(cluster.data().resolve("authority.pem")).get(1));
  }

  @Test
  void thePinFollowsTheTokensFileAndCanBeSwitchedOff() throws Exception {
    issue("site", "rsa:2048");
    cluster.startCollector("");
    String right = Files.readString(cluster.token(Role.JOIN));
    Files.writeString(
        cluster.token(Role.JOIN), new JoinToken(Secrets.generate(), Secrets.generate()).text());
    String caFile = folder.resolve("site.ca").toString();
    Program both =
        cluster.startAgent("gpu01", tree("gpu01", 0, 0), Map.of("RACKMEDIC_CA_FILE", caFile));
    both.awaitOutput("No connection");

    Files.writeString(cluster.token(Role.JOIN), right);

    both.awaitOutput("Connected");
    cluster
        .startAgent(
            "gpu02",
            tree("gpu02", 0, 0),
            Map.of("RACKMEDIC_CA_FILE", caFile, "RACKMEDIC_TRUST_PIN", "false"))
        .awaitOutput("No connection.*certification path");
    assertThat(cluster.metrics()).doesNotContain("gpu02");
  }
}

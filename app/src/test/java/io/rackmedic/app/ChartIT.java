package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The Helm chart on a real API server. Its pods run only in {@link KubeletIT}. */
@Tag("full")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ChartIT {
  private static final Path CHART = Program.CHECKOUT.resolve("deploy/helm/rackmedic");

  private Path folder;
  private KubernetesEnvironment environment;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    environment = new KubernetesEnvironment(folder);
  }

  @AfterAll
  void stop() {
    if (environment != null) {
      environment.close();
    }
  }

  private CollectorConfig settingsIn(String namespace, String name) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("collector.yaml"),
            environment.kubectl(
                "get",
                "--namespace",
                namespace,
                "configmap",
                name,
                "--output=jsonpath={.data.collector\\.yaml}"));
    return CollectorSettings.config(
        Settings.gather(CollectorSettings.ALL, file, Map.of(), Map.of()), false);
  }

  @Test
  void theCollectorMayDoWhatItNeedsAndNoMore() throws Exception {
    environment
        .helm("install", "plain", CHART, "--namespace", "plain", "--create-namespace")
        .succeeded();

    assertThat(settingsIn("plain", "plain-rackmedic-collector").scheduler()).isNotNull();
    assertThat(
            environment
                .kubectl(
                    "auth",
                    "can-i",
                    "--list",
                    "--no-headers",
                    "--as",
                    "system:serviceaccount:plain:plain-rackmedic-collector")
                .lines()
                .filter(line -> !line.startsWith(" ") && !line.startsWith("self"))
                .map(line -> line.replaceAll("\\s+(\\[]\\s+)*", " ")))
        .containsExactlyInAnyOrder(
            "nodes [get list watch patch]",
            "nodes/status [get patch]",
            "pods [get list watch]",
            "events [create]");
    assertThat(
            environment.kubectl(
                "get",
                "--namespace",
                "plain",
                "daemonset/plain-rackmedic-agent",
                "--output=jsonpath={.spec.template.spec['hostPID','hostNetwork','automountServiceAccountToken']}"))
        .isEqualTo("true true false");
  }

  @Test
  void everyOptionInstallsAndTheCollectorMeetsTheRestrictedStandard() throws Exception {
    for (String kind : List.of("ServiceMonitor", "PrometheusRule")) {
      environment.create(
          "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %1$s.monitoring.coreos.com}, spec: {group: monitoring.coreos.com, scope: Namespaced, names: {plural: %1$s, kind: %2$s}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}"
              .formatted(kind.toLowerCase(Locale.ROOT) + "s", kind));
    }
    environment.kubectl("wait", "crd", "--all", "--for=condition=Established");
    environment.create(
        "{apiVersion: v1, kind: Namespace, metadata: {name: all, labels:"
            + " {pod-security.kubernetes.io/warn: restricted}}}");
    Path values =
        Files.writeString(
            folder.resolve("values.yaml"),
            """
            agent: {enabled: false}
            collector:
              replicas: 2
              tlsSecret: web
              database: {url: "postgresql://rackmedic@db1/rackmedic", passwordSecret: database}
              settings: {repairs: {fleetPerMinute: 100000}}
            serviceMonitor: {enabled: true, shards: 2, dcgm: true}
            prometheusRule: {enabled: true}
            dashboards: {enabled: true}
            """);

    assertThat(
            environment
                .helm("install", "rackmedic", CHART, "--namespace", "all", "--values", values)
                .succeeded()
                .err())
        .doesNotContain("PodSecurity");
    assertThat(
            environment
                .helm(
                    "upgrade",
                    "rackmedic",
                    CHART,
                    "--namespace",
                    "all",
                    "--values",
                    values,
                    "--set",
                    "agent.enabled=true")
                .succeeded()
                .err())
        .as("the agent does not")
        .contains("PodSecurity");

    CollectorConfig config = settingsIn("all", "rackmedic-collector");
    assertThat(config.store().postgres().passwordFile()).isNotNull();
    assertThat(config.access().web()).isNotNull();
    assertThat(config.metrics().shards()).isEqualTo(2);
    assertThat(
            environment.kubectl(
                "get", "--namespace", "all", "daemonset,servicemonitor", "--output=json"))
        .contains(
            "rackmedic-collector-0.all.svc:9478,rackmedic-collector-1.all.svc:9478",
            "\"health\"",
            "/metrics/dcgm");
    assertThat(
            Json.read(
                    environment.kubectl(
                        "get",
                        "--namespace",
                        "all",
                        "prometheusrule/rackmedic",
                        "--output=jsonpath={.spec}"),
                    JsonNode.class)
                .findValuesAsText("alert"))
        .isEqualTo(
            YamlFiles.read(Program.CHECKOUT.resolve("alerts/rules.yml")).findValuesAsText("alert"));
    assertThat(
            environment.kubectl(
                "get",
                "--namespace",
                "all",
                "configmap/rackmedic-dashboard-fleet",
                "--output=jsonpath={.data.*}"))
        .isEqualTo(Files.readString(Program.CHECKOUT.resolve("dashboards/fleet.json")).strip());
    assertThat(environment.helm("template", CHART, "--set", "collector.replicas=2").err())
        .contains("needs collector.database.url");
  }

  @Test
  void theRoleForACollectorOutsideTheClusterGrantsTheSame() throws Exception {
    String[] rights = {
      "auth", "can-i", "--list", "--as", "system:serviceaccount:rackmedic:rackmedic-collector"
    };
    List<String> byChart =
        Texts.words(environment.kubectl((Object[]) rights)).stream()
            .map(word -> word.replaceAll("[\\[\\]]", ""))
            .distinct()
            .toList();
    environment.helm("uninstall", "rackmedic", "--namespace", "rackmedic").succeeded();
    environment.kubectl(
        "apply", "--filename", Program.CHECKOUT.resolve("deploy/kubernetes/rbac.yaml"));

    assertThat(Texts.words(environment.kubectl((Object[]) rights).replaceAll("[\\[\\]]", " ")))
        .hasSameElementsAs(byChart.stream().filter(word -> !word.isEmpty()).toList());
  }
}

package io.rackmedic.collector.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadTest {
  @ParameterizedTest
  @CsvSource({"nvidia.com/gpu, JOB", "cpu, FIXTURE"})
  void aDrainWaitsForASidecarsGpuEvenInAnIgnoredNamespace(String resource, Workload.Role role) {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace("kube-system")
            .withName("server")
            .endMetadata()
            .withNewSpec()
            .addNewInitContainer()
            .withRestartPolicy("Always")
            .withNewResources()
            .addToLimits(resource, new Quantity("1"))
            .endResources()
            .endInitContainer()
            .endSpec()
            .build();
    assertThat(Workload.of(pod, Set.of("kube-system")).role()).isEqualTo(role);
  }
}

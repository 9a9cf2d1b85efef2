package io.rackmedic.agent.probe;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Nccl;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.nccl.AllReduce;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.rdma.RdmaPort;
import io.rackmedic.agent.rdma.RdmaPortsSource;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Runs this node's part of an all-reduce. It measures; the collector compares. */
public record NcclProcedure(Action.TestNccl test, Probes probes, boolean drill)
    implements Procedure {
  /** Enough for a fabric that has fallen back to TCP, so that this shows as a speed. */
  private static final Duration DEADLINE = Duration.ofMinutes(4);

  private NvidiaTargets targets() {
    return new NvidiaTargets(probes.host().files(), List.of());
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    Optional<String> noGpu = targets().obstacle();
    return noGpu.isPresent()
        ? noGpu
        : DeviceUsers.job(probes.host(), DeviceUsers.GPUS.asMatchPredicate());
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    List<String> gpus = targets().withoutMig();
    if (gpus.size() < targets().addresses().size()) {
      transcript.add(
          TestResult.leftOut(
              TestKind.NCCL, NcclPath.WITHIN_NODE.word(), "NCCL does not run on GPUs in MIG mode"));
    } else if (test.group() != null) {
      var _ =
          run(
              test.group().nodes() == 2 ? NcclPath.ACROSS_NODES : NcclPath.ALL_NODES,
              gpus,
              transcript);
    } else if (run(NcclPath.WITHIN_NODE, gpus, transcript) == TestVerdict.PASSED) {
      if (gpus.size() > 1 && hasActivePort()) {
        var _ = run(NcclPath.THROUGH_ADAPTERS, gpus, transcript);
      } else {
        transcript.add(
            TestResult.leftOut(
                TestKind.NCCL,
                NcclPath.THROUGH_ADAPTERS.word(),
                "it takes two GPUs and an active RDMA port"));
      }
    }
  }

  private boolean hasActivePort() throws IOException {
    HostFiles files = probes.host().files();
    return new RdmaPortsSource(files, new PciRoles(files), Set.of())
        .read().ports().stream().anyMatch(RdmaPort::isActive);
  }

  private TestVerdict run(NcclPath path, List<String> gpus, Transcript transcript) {
    transcript.doing("running an all-reduce " + path.word().replace('-', ' '));
    JobDetector jobs = JobDetector.forNewGpuJobs(probes.host(), probes.clock());
    NcclSettings site = probes.settings().nccl();
    Optional<String> untrusted = whyUntrusted(site.library());
    TestResult result;
    if (untrusted.isPresent()) {
      result = TestResult.untested(TestKind.NCCL, path.word(), untrusted.get());
    } else {
      List<String> arguments =
          List.of(
              AllReduce.class.getName(),
              Json.write(new AllReduce.Order(path, site.library(), gpus, test.group(), drill)));
      Running child =
          GpuChild.start(probes.host().control(), environment(path, site), DEADLINE, arguments);
      result =
          jobs.unlessDisturbed(
              new GpuChild(TestKind.NCCL, path.word(), child)
                  .await(() -> jobs.mustStop(transcript), transcript));
    }
    String variables =
        new TreeMap<>(site.environment())
            .entrySet().stream().map(Object::toString).collect(joining(" "));
    transcript.add(variables.isEmpty() ? result : result.with("variables", variables));
    return result.verdict();
  }

  /** The library runs as root. */
  private Optional<String> whyUntrusted(String library) {
    try {
      if (!library.equals(Nccl.USUAL) && probes.host().control().isPrivileged()) {
        var _ = probes.host().control().trustedScript(library);
      }
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("'nccl.library' cannot be used: " + Texts.reason(e));
    }
  }

  private Map<String, String> environment(NcclPath path, NcclSettings site) {
    var variables = new HashMap<String, String>();
    // A job's status port is asked by 'rackmedic job', and this is no job.
    variables.put("NCCL_RAS_ENABLE", "0");
    if (path == NcclPath.ACROSS_NODES) {
      // Otherwise two nodes mostly measure their NVLinks.
      variables.put("NCCL_ALGO", "Ring");
    }
    variables.putAll(site.environment());
    if (path == NcclPath.THROUGH_ADAPTERS) {
      variables.putAll(
          Map.of("NCCL_P2P_DISABLE", "1", "NCCL_SHM_DISABLE", "1", "NCCL_NVLS_ENABLE", "0"));
    }
    NcclGroup group = test.group();
    // With this set, rank 0 listens at the id's address. The others may be on any subnet only
    // without it.
    if (group != null && group.index() == 0) {
      variables.put("NCCL_COMM_ID", new Address(group.root(), group.tcpPort()).toString());
    }
    return variables;
  }
}

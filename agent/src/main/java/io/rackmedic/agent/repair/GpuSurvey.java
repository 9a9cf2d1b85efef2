package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.sense.OneShotReader;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceState;
import io.rackmedic.agent.service.Daemon;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a repair must know of NVIDIA's GPUs, from one look under a deadline. */
record GpuSurvey(List<NvidiaDriver.DriverGpu> gpus, PciBus bus, boolean fabricManagerRuns) {
  private static final Duration DEADLINE = Duration.ofSeconds(10);

  /** The files of a GPU that hangs can hang too. */
  static final class HungException extends IOException {
    private static final long serialVersionUID = 1;

    HungException(Source.Activity activity) {
      super(activity.description() + " does not return");
    }
  }

  private record Reader(HostFiles files, NvidiaDriverSource driver) implements Source<GpuSurvey> {
    @Override
    public String name() {
      return driver.name();
    }

    @Override
    public Class<GpuSurvey> type() {
      return GpuSurvey.class;
    }

    @Override
    public Cadence cadence() {
      return driver.cadence();
    }

    @Override
    public Activity activity() {
      return driver.activity();
    }

    @Override
    public GpuSurvey read() throws IOException {
      return new GpuSurvey(
          driver.read().gpus(),
          PciSource.readOnce(files),
          !Processes.find(files, Set.of(Daemon.FABRIC_MANAGER.process())).isEmpty());
    }
  }

  static GpuSurvey take(HostFiles files) throws IOException {
    var reader = new Reader(files, new NvidiaDriverSource(files));
    return switch (OneShotReader.take(List.of(reader), DEADLINE, Map.of()).get(GpuSurvey.class)) {
      case SourceState.Read(GpuSurvey survey) -> survey;
      case SourceState.Hung hung -> throw new HungException(hung.activity());
      case SourceState.Failed(String reason) -> throw new IOException(reason);
      case null, default -> throw new IOException("the agent stopped waiting");
    };
  }

  boolean fabricManagerIsDown() {
    return bus.hasNvswitches() && !fabricManagerRuns;
  }
}

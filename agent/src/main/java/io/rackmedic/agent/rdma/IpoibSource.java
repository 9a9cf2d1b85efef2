package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the InfiniBand interfaces in {@code /sys/class/net}. */
public final class IpoibSource implements Source<Ipoib> {
  private static final String NET = "/sys/class/net";
  private static final String INFINIBAND_TYPE = "32";

  private final HostFiles files;
  // A Kubernetes node has hundreds of interfaces, and what each is never changes.
  private final Map<String, Boolean> isIpoib = new HashMap<>();

  public IpoibSource(HostFiles files) {
    this.files = files;
  }

  @Override
  public String name() {
    return "ipoib";
  }

  @Override
  public Class<Ipoib> type() {
    return Ipoib.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.MEDIUM;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.INTERFACES);
  }

  @Override
  public Ipoib read() throws IOException {
    List<String> names = files.list(NET);
    isIpoib.keySet().retainAll(Set.copyOf(names));
    var interfaces = new ArrayList<Ipoib.Interface>();
    for (String name : names) {
      String home = NET + "/" + name + "/";
      if (isIpoib.computeIfAbsent(
          name, _ -> files.value(home + "type").orElse("").equals(INFINIBAND_TYPE))) {
        long flags =
            files
                .number(home + "flags")
                .orElseThrow(() -> new IOException(home + "flags cannot be read"));
        String port =
            files
                .linkName(home + "device")
                .map(pci -> pci + "/" + (files.number(home + "dev_port").orElse(0L) + 1))
                .orElse(null);
        interfaces.add(
            new Ipoib.Interface(
                name,
                files.hasAddress(name),
                (flags & 1) != 0,
                !files.value(home + "carrier").orElse("").equals("0"),
                port));
      }
    }
    return new Ipoib(List.copyOf(interfaces));
  }
}

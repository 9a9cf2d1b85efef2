package io.rackmedic.collector.fleet;

import io.rackmedic.collector.bmc.Bmc;
import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** BMCs in memory behind the real jobs. A change of power follows its command a little later. */
final class FakeBmcs {
  /** One node's. */
  final class Controller implements Bmc {
    final List<String> commands = new ArrayList<>();
    final List<ManagedSystem> others = new ArrayList<>();
    String uuid = "";
    String serial = "";
    boolean on = true;
    boolean answers = true;
    boolean obeys = true;
    int lagSeconds = 4;
    Runnable whenRead = () -> {};
    Runnable whenOff = () -> {};
    Runnable whenOn = () -> {};

    @Override
    public String address() {
      return "bmc:623";
    }

    @Override
    public List<ManagedSystem> systems() throws IOException {
      whenRead.run();
      var host = new ManagedSystem("host", uuid, serial, power(null), "reset");
      return Stream.concat(others.stream(), Stream.of(host)).toList();
    }

    @Override
    public Power power(ManagedSystem system) throws IOException {
      if (!answers) {
        throw new IOException("no answer");
      }
      return on ? Power.ON : Power.OFF;
    }

    @Override
    public void switchPower(ManagedSystem system, boolean wanted) throws IOException {
      var _ = power(system);
      commands.add((system.id().equals("host") ? "" : system.id() + " ") + (wanted ? "on" : "off"));
      if (obeys) {
        changes.add(new Timed(clock.now().plusSeconds(lagSeconds), () -> follow(wanted)));
      }
    }

    private void follow(boolean wanted) {
      if (on != wanted) {
        on = wanted;
        (on ? whenOn : whenOff).run();
      }
    }
  }

  private record Timed(Instant due, Runnable work) {}

  PowerControl.Standing standing = PowerControl.Standing.LEADS;

  private final Clock clock;
  private final Map<String, Controller> controllers = new HashMap<>();
  private final List<Timed> changes = new ArrayList<>();
  private final List<Timed> jobs = new ArrayList<>();

  FakeBmcs(Clock clock) {
    this.clock = clock;
  }

  Controller of(String node) {
    return controllers.computeIfAbsent(node, _ -> new Controller());
  }

  /** The jobs of the last one die with it. */
  PowerControl forNewCollector() {
    jobs.clear();
    PowerControl.Timer timer = (delay, work) -> jobs.add(new Timed(clock.now().plus(delay), work));
    return new PowerControl(this::of, () -> standing, timer, timer);
  }

  void step() {
    for (List<Timed> queue : List.of(changes, jobs)) {
      for (Timed each : queue.stream().filter(it -> !it.due.isAfter(clock.now())).toList()) {
        queue.remove(each);
        each.work.run();
      }
    }
  }
}

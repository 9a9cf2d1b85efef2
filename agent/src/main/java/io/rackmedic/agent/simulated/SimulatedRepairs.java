package io.rackmedic.agent.simulated;

/**
 * Stand-ins for the programs of disruptive repairs. Each does to the simulated hardware what the
 * real one is meant to.
 */
final class SimulatedRepairs {
  private SimulatedRepairs() {}

  static void install(SimulatedHost host) {
    SimulatedControl control = host.control();
    host.files().put("/proc/mounts", "/dev/nvme0n1p2 / ext4 rw 0 0");
    host.files()
        .put(
            "/proc/net/route",
            "Iface\tDestination\tGateway\tFlags\tRefCnt\tUse\tMetric\tMask\n"
                + "eno1\t00000000\t010200C0\t0003\t0\t0\t0\t00000000");
    control.install(
        "rmmod",
        arguments -> {
          if (arguments.getFirst().equals("nvidia")) {
            host.gpus().unloadDriver();
          } else {
            host.kernel().unload(arguments.getFirst());
          }
        });
    control.install(
        "ibportstate",
        arguments ->
            host.ports().retrain(Integer.parseInt(arguments.get(1).substring("mlx5_".length()))));
    control.install("nvidia-smi", _ -> {});
    control.installAnswering(
        "systemctl",
        arguments -> {
          if (arguments.getFirst().equals("reboot")) {
            host.kernel().requestReboot();
          }
          return arguments.getFirst().equals("is-active") ? "inactive" : "";
        });
  }
}

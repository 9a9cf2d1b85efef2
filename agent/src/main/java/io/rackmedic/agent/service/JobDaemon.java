package io.rackmedic.agent.service;

/** A daemon without which a node starts no job, or none in a container. */
public enum JobDaemon {
  SLURMD("slurmd", "slurmd"),
  KUBELET("kubelet", "kubelet"),
  CONTAINERD("containerd", "containerd"),
  DOCKER("dockerd", "docker"),
  CRIO("crio", "crio");

  private final String process;
  private final String label;

  JobDaemon(String process, String label) {
    this.process = process;
    this.label = label;
  }

  /** As in {@code /proc/PID/comm}. */
  public String process() {
    return process;
  }

  /** What findings and the baseline call it. */
  public String label() {
    return label;
  }

  public String unit() {
    return label + ".service";
  }
}

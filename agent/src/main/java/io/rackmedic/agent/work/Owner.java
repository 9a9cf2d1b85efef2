package io.rackmedic.agent.work;

import org.jspecify.annotations.Nullable;

/** The Slurm job or the pod that a process belongs to. */
public sealed interface Owner {
  /** What its scheduler calls it: a job id, or NAMESPACE/POD. */
  String id();

  /** For an array or a heterogeneous job, the id is the part's own number. */
  record SlurmJob(String id) implements Owner {}

  /** The container is null if the kubelet's files do not name it. */
  record Pod(String namespace, String name, @Nullable String container) implements Owner {
    @Override
    public String id() {
      return namespace + "/" + name;
    }
  }
}

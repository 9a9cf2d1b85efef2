/** Slurm and Kubernetes behind one interface, and what keeps them as the policy wishes. */
@NullMarked
package io.rackmedic.collector.scheduler;

import org.jspecify.annotations.NullMarked;

/**
 * Slurm and Kubernetes behind one interface, and what keeps them in the state that the policy
 * wants.
 */
@NullMarked
package io.rackmedic.collector.scheduler;

import org.jspecify.annotations.NullMarked;

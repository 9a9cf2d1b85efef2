/** Moves a treatment through its phases. Start at {@code TreatmentMachine}. */
@NullMarked
package io.rackmedic.collector.policy.machine;

import org.jspecify.annotations.NullMarked;

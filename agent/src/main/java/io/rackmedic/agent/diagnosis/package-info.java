/** Puts the subjects together: from a snapshot to findings, inventory and readings. */
@NullMarked
package io.rackmedic.agent.diagnosis;

import org.jspecify.annotations.NullMarked;

/** A host in memory, for the agent's tests and the simulator. A real agent loads none of it. */
@NullMarked
package io.rackmedic.agent.simulated;

import org.jspecify.annotations.NullMarked;

/** Sources read the host; checks and exporters are pure functions of what they read. */
@NullMarked
package io.rackmedic.agent.sense;

import org.jspecify.annotations.NullMarked;

/** The agent's connections to the collectors, of which it reports to the leader. */
@NullMarked
package io.rackmedic.agent.link;

import org.jspecify.annotations.NullMarked;

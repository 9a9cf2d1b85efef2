/** The agent's one connection to the collector. */
@NullMarked
package io.rackmedic.agent.link;

import org.jspecify.annotations.NullMarked;

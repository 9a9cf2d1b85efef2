/** What an agent is set up with, and one look at a node without one. */
@NullMarked
package io.rackmedic.agent.local;

import org.jspecify.annotations.NullMarked;

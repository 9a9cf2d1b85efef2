/** Carries out actions, and refuses those that would be unsafe. */
@NullMarked
package io.rackmedic.agent.repair;

import org.jspecify.annotations.NullMarked;

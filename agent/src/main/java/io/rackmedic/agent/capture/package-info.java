/** One archive of all that a check read, which gives the same verdict anywhere. */
@NullMarked
package io.rackmedic.agent.capture;

import org.jspecify.annotations.NullMarked;

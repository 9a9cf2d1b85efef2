/** The output of active tests. */
@NullMarked
package io.rackmedic.agent.probe;

import org.jspecify.annotations.NullMarked;

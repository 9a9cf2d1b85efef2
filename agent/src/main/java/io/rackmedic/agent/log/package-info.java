/** The kernel log, followed live or read from a file. */
@NullMarked
package io.rackmedic.agent.log;

import org.jspecify.annotations.NullMarked;

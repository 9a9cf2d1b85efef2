/** Runs the programs of others. */
@NullMarked
package io.rackmedic.collector.program;

import org.jspecify.annotations.NullMarked;

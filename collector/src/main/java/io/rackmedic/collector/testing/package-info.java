/** Runs tests across nodes: who against whom, and whose fault it is. No I/O. */
@NullMarked
package io.rackmedic.collector.testing;

import org.jspecify.annotations.NullMarked;

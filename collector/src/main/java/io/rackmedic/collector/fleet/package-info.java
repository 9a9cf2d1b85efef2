/** The live state of every node, and the one thread that changes it. */
@NullMarked
package io.rackmedic.collector.fleet;

import org.jspecify.annotations.NullMarked;

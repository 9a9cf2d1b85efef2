/** Puts a collector together, from its settings to its two ports. */
@NullMarked
package io.rackmedic.collector.run;

import org.jspecify.annotations.NullMarked;

/** Keeps the collector's timers true when the system clock is wrong or is stepped. */
@NullMarked
package io.rackmedic.collector.clock;

import org.jspecify.annotations.NullMarked;

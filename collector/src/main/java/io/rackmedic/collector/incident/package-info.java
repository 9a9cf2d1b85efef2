/** Groups the faults that many nodes share into incidents. No I/O, and no clock of its own. */
@NullMarked
package io.rackmedic.collector.incident;

import org.jspecify.annotations.NullMarked;

/** What only a look across the fleet can tell: odd nodes, and assigned profiles. No I/O. */
@NullMarked
package io.rackmedic.collector.census;

import org.jspecify.annotations.NullMarked;

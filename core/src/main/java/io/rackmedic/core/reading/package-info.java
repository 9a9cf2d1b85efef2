/** The catalogue of readings, which agents send and the collector exports. */
@NullMarked
package io.rackmedic.core.reading;

import org.jspecify.annotations.NullMarked;

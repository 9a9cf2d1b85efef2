/** The one JSON dialect of the wire, the API and everything stored. */
@NullMarked
package io.rackmedic.core.json;

import org.jspecify.annotations.NullMarked;

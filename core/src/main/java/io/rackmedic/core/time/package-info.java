/** Time as an injected dependency. */
@NullMarked
package io.rackmedic.core.time;

import org.jspecify.annotations.NullMarked;

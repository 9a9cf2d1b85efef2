/** The closed set of repairs, and which finding each one answers. */
@NullMarked
package io.rackmedic.core.action;

import org.jspecify.annotations.NullMarked;

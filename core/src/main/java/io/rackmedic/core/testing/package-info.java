/** Active tests, and what they show. */
@NullMarked
package io.rackmedic.core.testing;

import org.jspecify.annotations.NullMarked;

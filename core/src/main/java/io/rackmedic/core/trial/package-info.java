/** Active tests, and what they show. */
@NullMarked
package io.rackmedic.core.trial;

import org.jspecify.annotations.NullMarked;

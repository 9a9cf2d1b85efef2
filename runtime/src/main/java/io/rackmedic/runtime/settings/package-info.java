/** Settings from a YAML file, {@code RACKMEDIC_*} variables and flags. */
@NullMarked
package io.rackmedic.runtime.settings;

import org.jspecify.annotations.NullMarked;

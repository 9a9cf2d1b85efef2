/** Settings from a YAML file, {@code RACKMEDIC_*} variables and flags. */
@NullMarked
package io.rackmedic.cli.settings;

import org.jspecify.annotations.NullMarked;

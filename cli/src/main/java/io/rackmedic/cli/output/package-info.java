/** Text and JSON for people and their scripts. */
@NullMarked
package io.rackmedic.cli.output;

import org.jspecify.annotations.NullMarked;

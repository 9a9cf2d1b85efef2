/** Parsing and cleaning of the text that people and nodes hand us. */
@NullMarked
package io.rackmedic.core.text;

import org.jspecify.annotations.NullMarked;

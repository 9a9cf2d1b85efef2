/** The JSON bodies of the collector's API. */
@NullMarked
package io.rackmedic.core.api;

import org.jspecify.annotations.NullMarked;

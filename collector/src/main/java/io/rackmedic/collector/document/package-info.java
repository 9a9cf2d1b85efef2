/** The documents that are handed to people outside, such as a vendor. */
@NullMarked
package io.rackmedic.collector.document;

import org.jspecify.annotations.NullMarked;

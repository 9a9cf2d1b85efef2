/** What a vendor is sent before it replaces a part. */
@NullMarked
package io.rackmedic.collector.rma;

import org.jspecify.annotations.NullMarked;

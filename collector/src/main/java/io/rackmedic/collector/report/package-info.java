/** How long nodes have been in and out of service, and why. */
@NullMarked
package io.rackmedic.collector.report;

import org.jspecify.annotations.NullMarked;

/** What {@code /metrics} serves. */
@NullMarked
package io.rackmedic.collector.metrics;

import org.jspecify.annotations.NullMarked;

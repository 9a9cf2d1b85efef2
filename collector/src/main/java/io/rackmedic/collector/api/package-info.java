/** The HTTP port: metrics, probes and {@code /api/v1}. */
@NullMarked
package io.rackmedic.collector.api;

import org.jspecify.annotations.NullMarked;

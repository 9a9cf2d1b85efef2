/**
 * Records the jobs, and says whether a node is why one died, hangs or is slow. It repairs nothing.
 */
@NullMarked
package io.rackmedic.collector.job;

import org.jspecify.annotations.NullMarked;

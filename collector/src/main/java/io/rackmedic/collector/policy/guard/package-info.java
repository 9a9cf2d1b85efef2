/** The one place that says that something may not be done to a node now. */
@NullMarked
package io.rackmedic.collector.policy.guard;

import org.jspecify.annotations.NullMarked;

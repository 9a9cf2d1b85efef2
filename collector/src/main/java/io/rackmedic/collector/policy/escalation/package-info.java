/** The one place that says that a person is needed. */
@NullMarked
package io.rackmedic.collector.policy.escalation;

import org.jspecify.annotations.NullMarked;

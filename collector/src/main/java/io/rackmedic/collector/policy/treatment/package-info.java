/** A treatment as an immutable value. {@code Transition} lists the ways between its phases. */
@NullMarked
package io.rackmedic.collector.policy.treatment;

import org.jspecify.annotations.NullMarked;

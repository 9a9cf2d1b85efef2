/** A node's state, in immutable parts. */
@NullMarked
package io.rackmedic.collector.policy.node;

import org.jspecify.annotations.NullMarked;

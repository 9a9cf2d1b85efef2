/** What to do about a node, as a pure function of its state, an input and the time. */
@NullMarked
package io.rackmedic.collector.policy;

import org.jspecify.annotations.NullMarked;

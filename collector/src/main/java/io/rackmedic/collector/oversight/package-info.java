/** What runs the policy for more than one node at a time. No I/O, and no clock of its own. */
@NullMarked
package io.rackmedic.collector.oversight;

import org.jspecify.annotations.NullMarked;

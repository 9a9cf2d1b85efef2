/** What runs the policy for more than one node at a time. No I/O, and no clock of its own. */
@NullMarked
package io.rackmedic.collector.incident;

import org.jspecify.annotations.NullMarked;

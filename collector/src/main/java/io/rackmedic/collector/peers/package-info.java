/** What nodes of the same hardware should agree on, and the odd ones among them. */
@NullMarked
package io.rackmedic.collector.peers;

import org.jspecify.annotations.NullMarked;

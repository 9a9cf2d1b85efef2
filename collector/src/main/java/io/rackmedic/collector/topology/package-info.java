/** Which switch a port hangs from, and which nodes stand together. No I/O. */
@NullMarked
package io.rackmedic.collector.topology;

import org.jspecify.annotations.NullMarked;

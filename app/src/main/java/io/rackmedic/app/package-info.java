/** The demo, which is the one place where a collector and agents share a process. */
@NullMarked
package io.rackmedic.app;

import org.jspecify.annotations.NullMarked;

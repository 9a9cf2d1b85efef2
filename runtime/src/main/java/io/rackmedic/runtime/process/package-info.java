/** What every command shares as a process: logging, threads, its data folder and its version. */
@NullMarked
package io.rackmedic.runtime.process;

import org.jspecify.annotations.NullMarked;

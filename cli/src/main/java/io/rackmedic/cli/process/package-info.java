/** What every command shares as a process: exit codes, logging, threads, files. */
@NullMarked
package io.rackmedic.cli.process;

import org.jspecify.annotations.NullMarked;

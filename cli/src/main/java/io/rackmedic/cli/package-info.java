/** The {@code rackmedic} command. Other modules add their subcommands by ServiceLoader. */
@NullMarked
package io.rackmedic.cli;

import org.jspecify.annotations.NullMarked;

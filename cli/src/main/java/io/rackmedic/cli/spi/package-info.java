/** What a module implements to add a subcommand. */
@NullMarked
package io.rackmedic.cli.spi;

import org.jspecify.annotations.NullMarked;

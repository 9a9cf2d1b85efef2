/** The subcommands that run on a node. */
@NullMarked
package io.rackmedic.agent.command;

import org.jspecify.annotations.NullMarked;

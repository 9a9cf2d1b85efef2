/** The commands that talk to a collector's API. */
@NullMarked
package io.rackmedic.cli.client;

import org.jspecify.annotations.NullMarked;

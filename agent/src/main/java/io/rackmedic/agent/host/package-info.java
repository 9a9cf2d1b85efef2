/** The only code that touches the machine: files, device nodes, programs, libraries. */
@NullMarked
package io.rackmedic.agent.host;

import org.jspecify.annotations.NullMarked;

/** Judges saved text: kernel logs, job logs and the output of tools, mixed or not. */
@NullMarked
package io.rackmedic.agent.triage;

import org.jspecify.annotations.NullMarked;

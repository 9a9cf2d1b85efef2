/** Finds a program's own words in a pasted line. */
@NullMarked
package io.rackmedic.agent.triage.paste;

import org.jspecify.annotations.NullMarked;

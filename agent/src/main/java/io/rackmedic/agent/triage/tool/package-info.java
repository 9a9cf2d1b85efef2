/** Judges the saved output of nvidia-smi, ibstat and the other usual tools. */
@NullMarked
package io.rackmedic.agent.triage.tool;

import org.jspecify.annotations.NullMarked;

/** Finds why a job failed, from its log. */
@NullMarked
package io.rackmedic.agent.triage.job;

import org.jspecify.annotations.NullMarked;

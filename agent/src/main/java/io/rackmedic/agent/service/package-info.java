/** The daemons that GPUs, the fabric and jobs depend on. */
@NullMarked
package io.rackmedic.agent.service;

import org.jspecify.annotations.NullMarked;

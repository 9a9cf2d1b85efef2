/** The daemons that GPUs and the fabric depend on. */
@NullMarked
package io.rackmedic.agent.service;

import org.jspecify.annotations.NullMarked;
